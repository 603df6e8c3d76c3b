//! Finding and describing devices. A `CUdevice` is the Runtime API's number for one.

use std::ffi::{c_char, c_int, c_uint};

use offramp_process::devices;

use crate::calls::properties::describe;
use crate::entry::{In, Out, require};
use crate::types::driver::*;

driver_calls! {
    always {
        fn cuInit(flags: c_uint) {
            require(flags == 0)?;
            Ok(devices::count().map(drop)?)
        }

        fn cuDriverGetVersion(version: Out<c_int>) = device::cudaDriverGetVersion;
    }

    once_initialised {
        fn cuDeviceGetCount(count: Out<c_int>) = device::cudaGetDeviceCount;

        fn cuDeviceGet(device: Out<CUdevice>, ordinal: c_int) {
            device.set_with(|| Ok(devices::numbered(ordinal).map(|_| ordinal)?))
        }

        fn cuDeviceGetName(name: Out<c_char>, room: c_int, device: CUdevice)
            = device::hipDeviceGetName;

        fn cuDeviceGetUuid(uuid: Out<CUuuid>, device: CUdevice) {
            uuid.set(describe(device)?.uuid)
        }

        fn cuDeviceGetUuid_v2 since 11040 (uuid: Out<CUuuid>, device: CUdevice) {
            cuDeviceGetUuid(uuid, device)
        }

        fn cuDeviceTotalMem + _v2 (bytes: Out<usize>, device: CUdevice) {
            bytes.set(describe(device)?.totalGlobalMem)
        }

        fn cuDeviceComputeCapability(major: Out<c_int>, minor: Out<c_int>, device: CUdevice) {
            let properties = describe(device)?;
            major.set(properties.major).and(minor.set(properties.minor))
        }

        /// The two interfaces number attributes alike. Most of the driver's own are of missing features.
        fn cuDeviceGetAttribute(
            value: Out<c_int>, attribute: CUdevice_attribute, device: CUdevice,
        ) {
            let shared = describe(device)?.attribute(cudaDeviceAttr(attribute.0));
            require(attribute.is_named())?;
            let own = match attribute {
                CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED | CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED => devices::numbered(device)?.context.can_map(),
                _ => attribute == CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT,
            };
            value.set(shared.unwrap_or(own.into()))
        }

        fn cuDeviceGetPCIBusId(text: Out<c_char>, room: c_int, device: CUdevice)
            = device::cudaDeviceGetPCIBusId;
        fn cuDeviceGetByPCIBusId(device: Out<CUdevice>, text: In<c_char>)
            = device::cudaDeviceGetByPCIBusId;
        fn cuDeviceCanAccessPeer(can: Out<c_int>, device: CUdevice, peer: CUdevice)
            = device::cudaDeviceCanAccessPeer;
        fn cuDeviceGetP2PAttribute(
            value: Out<c_int>, attribute: CUdevice_P2PAttribute, source: CUdevice, target: CUdevice,
        ) = device::cudaDeviceGetP2PAttribute;
    }

    in_context {
        fn cuProfilerStart() = device::cudaProfilerStart;
        fn cuProfilerStop() = device::cudaProfilerStop;
    }
}
