//! How HIP spells the Runtime API.

/// The names that do not follow from the rules in [`spelling`].
const EXCEPTIONS: &[(&str, &str)] = &[
    ("cudaDeviceProp", "hipDeviceProp_t"),
    ("cudaDeviceAttr", "hipDeviceAttribute_t"),
    ("cudaPointerAttributes", "hipPointerAttribute_t"),
    ("cudaLimit", "hipLimit_t"),
    ("cudaFuncCache", "hipFuncCache_t"),
    ("cudaUUID_t", "hipUUID"),
    ("cudaDevAttrMultiProcessorCount", "hipDeviceAttributeMultiprocessorCount"),
    ("cudaDevAttrGlobalMemoryBusWidth", "hipDeviceAttributeMemoryBusWidth"),
    ("cudaDevAttrGpuOverlap", "hipDeviceAttributeDeviceOverlap"),
    ("cudaDevAttrMaxBlocksPerMultiprocessor", "hipDeviceAttributeMaxBlocksPerMultiProcessor"),
    ("cudaDevAttrMaxSharedMemoryPerBlockOptin", "hipDeviceAttributeSharedMemPerBlockOptin"),
    ("cudaErrorMemoryAllocation", "hipErrorOutOfMemory"),
    ("cudaErrorInitializationError", "hipErrorNotInitialized"),
    ("cudaErrorCudartUnloading", "hipErrorDeinitialized"),
    ("cudaErrorInvalidKernelImage", "hipErrorInvalidImage"),
    ("cudaErrorDeviceUninitialized", "hipErrorInvalidContext"),
    ("cudaErrorMapBufferObjectFailed", "hipErrorMapFailed"),
    ("cudaErrorUnmapBufferObjectFailed", "hipErrorUnmapFailed"),
    ("cudaErrorNoKernelImageForDevice", "hipErrorNoBinaryForGpu"),
    ("cudaErrorECCUncorrectable", "hipErrorECCNotCorrectable"),
    ("cudaErrorDeviceAlreadyInUse", "hipErrorContextAlreadyInUse"),
    ("cudaErrorInvalidPtx", "hipErrorInvalidKernelFile"),
    ("cudaErrorInvalidResourceHandle", "hipErrorInvalidHandle"),
    ("cudaErrorSymbolNotFound", "hipErrorNotFound"),
    ("cudaErrorLaunchTimeout", "hipErrorLaunchTimeOut"),
];

/// HIP's name for something whose name starts with `cuda`.
pub fn spelling(name: &str) -> String {
    match EXCEPTIONS.iter().find(|(cuda, _)| *cuda == name) {
        Some((_, hip)) => (*hip).into(),
        None => name.replacen("cudaDevAttr", "cudaDeviceAttribute", 1).replacen("cuda", "hip", 1),
    }
}

/// HIP's name for an attribute of a function or an option of the JIT, or for their type.
#[cfg(test)]
pub fn driver_spelling(name: &str) -> String {
    let capitalise = |word: &str| word[..1].to_uppercase() + &word[1..].to_lowercase();
    match name.strip_prefix("CU_JIT_") {
        Some(words) => {
            format!("hipJitOption{}", String::from_iter(words.split('_').map(capitalise)))
        }
        None if name == "CUjit_option" => "hipJitOption".into(),
        None => name.replace("CU_", "HIP_").replace("CUf", "hipF"),
    }
}
