//! NVML's types and numbers.

use std::ffi::{c_char, c_uint, c_ulonglong};

enumerations! {
    /// How a call ended.
    enum nvmlReturn_t {
        NVML_SUCCESS = 0,
        NVML_ERROR_UNINITIALIZED = 1,
        NVML_ERROR_INVALID_ARGUMENT = 2,
        NVML_ERROR_NOT_SUPPORTED = 3,
        NVML_ERROR_NO_PERMISSION = 4,
        NVML_ERROR_ALREADY_INITIALIZED = 5,
        NVML_ERROR_NOT_FOUND = 6,
        NVML_ERROR_INSUFFICIENT_SIZE = 7,
        NVML_ERROR_INSUFFICIENT_POWER = 8,
        NVML_ERROR_DRIVER_NOT_LOADED = 9,
        NVML_ERROR_TIMEOUT = 10,
        NVML_ERROR_IRQ_ISSUE = 11,
        NVML_ERROR_LIBRARY_NOT_FOUND = 12,
        NVML_ERROR_FUNCTION_NOT_FOUND = 13,
        NVML_ERROR_CORRUPTED_INFOROM = 14,
        NVML_ERROR_GPU_IS_LOST = 15,
        NVML_ERROR_UNKNOWN = 999,
    }

    /// A part of the device that has a clock.
    enum nvmlClockType_t {
        NVML_CLOCK_GRAPHICS = 0,
        NVML_CLOCK_SM = 1,
        NVML_CLOCK_MEM = 2,
        NVML_CLOCK_VIDEO = 3,
    }

    /// Who may use the device.
    enum nvmlComputeMode_t {
        NVML_COMPUTEMODE_DEFAULT = 0,
        NVML_COMPUTEMODE_EXCLUSIVE_THREAD = 1,
        NVML_COMPUTEMODE_PROHIBITED = 2,
        NVML_COMPUTEMODE_EXCLUSIVE_PROCESS = 3,
    }

    /// Whether a feature is on.
    enum nvmlEnableState_t {
        NVML_FEATURE_DISABLED = 0,
        NVML_FEATURE_ENABLED = 1,
    }

    /// A thermometer.
    enum nvmlTemperatureSensors_t {
        NVML_TEMPERATURE_GPU = 0,
    }
}

macros! {
    /// Room that is enough for each text.
    group c_uint {
        NVML_DEVICE_NAME_BUFFER_SIZE = 64,
        NVML_DEVICE_NAME_V2_BUFFER_SIZE = 96,
        NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE = 32,
        NVML_DEVICE_PCI_BUS_ID_BUFFER_V2_SIZE = 16,
        NVML_DEVICE_SERIAL_BUFFER_SIZE = 30,
        NVML_DEVICE_UUID_BUFFER_SIZE = 80,
        NVML_DEVICE_UUID_V2_BUFFER_SIZE = 96,
        NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE = 80,
        NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE = 80,
    }
}

/// One more than the device's number. To C it is a pointer.
pub type nvmlDevice_t = usize;

structures! {
    /// Bytes of the device's memory.
    struct nvmlMemory_t(24) {
        total, free, used: c_ulonglong;
    }

    /// Where the device is on the PCI bus.
    struct nvmlPciInfo_t(68) {
        busIdLegacy: [c_char; 16];
        domain, bus, device, pciDeviceId, pciSubSystemId: c_uint;
        busId: [c_char; 32];
    }

    /// How busy the device has been, in per cent.
    struct nvmlUtilization_t(8) {
        gpu, memory: c_uint;
    }
}
