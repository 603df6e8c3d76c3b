//! The virtual memory management and IPC of NVIDIA's driver.

use std::ffi::{c_int, c_uint};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::sync::Arc;

use offramp_backend::mapping::{Access, Held, IpcHandle, Mapper};
use offramp_backend::{Address, Result};

use crate::device::Device;
use crate::driver::{Status, checked, output};

const PINNED: c_int = 1;
const ON_DEVICE: c_int = 1;
const FILE_DESCRIPTOR: c_int = 1;
const LAZY_PEER_ACCESS: c_uint = 1;

functions! {
    struct Calls {
        required {}
        optional {
            granularity(*mut usize, *const Properties, c_int): "cuMemGetAllocationGranularity";
            reserve(*mut Address, usize, usize, Address, u64): "cuMemAddressReserve";
            unreserve(Address, usize): "cuMemAddressFree";
            create(*mut u64, usize, *const Properties, u64): "cuMemCreate";
            release(u64): "cuMemRelease";
            export(*mut c_int, u64, c_int, u64): "cuMemExportToShareableHandle";
            import(*mut u64, usize, c_int): "cuMemImportFromShareableHandle";
            map(Address, usize, usize, u64, u64): "cuMemMap";
            unmap(Address, usize): "cuMemUnmap";
            protect(Address, usize, *const [c_int; 3], usize): "cuMemSetAccess";
            share(*mut IpcHandle, Address): "cuIpcGetMemHandle";
            open(*mut Address, ByValue, c_uint): "cuIpcOpenMemHandle_v2";
            close(Address): "cuIpcCloseMemHandle";
            range(*mut Address, *mut usize, Address): "cuMemGetAddressRange_v2";
        }
    }
}

/// `CUmemAllocationProp`.
#[repr(C)]
pub(crate) struct Properties {
    sort: c_int,
    handle_types: c_int,
    location: [c_int; 2],
    zeros: [u64; 2],
}

/// `CUipcMemHandle`.
#[repr(C)]
pub(crate) struct ByValue(IpcHandle);

pub struct GpuMapper {
    pub device: Arc<Device>,
    pub calls: Calls,
}

impl GpuMapper {
    fn properties(&self, is_exportable: bool) -> Properties {
        let handle_types = if is_exportable { FILE_DESCRIPTOR } else { 0 };
        Properties {
            sort: PINNED,
            handle_types,
            location: [ON_DEVICE, self.device.number],
            zeros: [0; 2],
        }
    }

    fn hold(
        &self,
        value: u64,
        release: impl FnOnce(Calls) -> Status + Send + Sync + 'static,
    ) -> Held {
        let (device, calls) = (self.device.clone(), self.calls);
        Held::new(value, move || drop(device.call(|_| checked(release(calls)))))
    }

    fn hold_pages(&self, make: impl FnOnce(*mut u64) -> Status) -> Result<Held> {
        let pages = self.device.call(|_| output(make))?;
        // SAFETY: this is the handle's last use.
        Ok(self.hold(pages, move |calls| unsafe { (calls.release)(pages) }))
    }
}

impl Mapper for GpuMapper {
    fn granularity(&self) -> Result<usize> {
        self.device.call(|_| {
            // SAFETY: it reads the properties, and writes only its output.
            output(|it| unsafe { (self.calls.granularity)(it, &self.properties(false), 0) })
        })
    }

    fn reserve(&self, bytes: usize, align: usize) -> Result<Held> {
        // SAFETY: the first writes only its output, and the second ends what that made.
        unsafe {
            let address =
                self.device.call(|_| output(|it| (self.calls.reserve)(it, bytes, align, 0, 0)))?;
            Ok(self.hold(address, move |calls| (calls.unreserve)(address, bytes)))
        }
    }

    fn create(&self, bytes: usize, is_exportable: bool) -> Result<Held> {
        // SAFETY: it reads the properties, and writes only its output.
        self.hold_pages(|it| unsafe {
            (self.calls.create)(it, bytes, &self.properties(is_exportable), 0)
        })
    }

    fn export(&self, pages: &Held) -> Result<OwnedFd> {
        // SAFETY: it writes only its output, which is a new descriptor.
        unsafe {
            let export = |it| (self.calls.export)(it, pages.value, FILE_DESCRIPTOR, 0);
            Ok(OwnedFd::from_raw_fd(self.device.call(|_| output(export))?))
        }
    }

    fn import(&self, file: BorrowedFd<'_>) -> Result<Held> {
        // SAFETY: it writes only its output.
        self.hold_pages(|it| unsafe {
            (self.calls.import)(it, file.as_raw_fd() as usize, FILE_DESCRIPTOR)
        })
    }

    unsafe fn map(&self, address: Address, bytes: usize, pages: &Held) -> Result<Held> {
        // SAFETY: the contract is the same.
        unsafe {
            self.device.call(|_| checked((self.calls.map)(address, bytes, 0, pages.value, 0)))?;
            Ok(self.hold(address, move |calls| (calls.unmap)(address, bytes)))
        }
    }

    unsafe fn protect(
        &self,
        address: Address,
        bytes: usize,
        own: Access,
        _widest: Access,
    ) -> Result<()> {
        let access = [ON_DEVICE, self.device.number, own as c_int];
        // SAFETY: the contract is the same.
        self.device.call(|_| checked(unsafe { (self.calls.protect)(address, bytes, &access, 1) }))
    }

    unsafe fn share(&self, address: Address, _bytes: usize) -> Result<IpcHandle> {
        let mut handle = [0; 64];
        // SAFETY: it writes only its output.
        self.device.call(|_| checked(unsafe { (self.calls.share)(&mut handle, address) }))?;
        Ok(handle)
    }

    fn open(&self, handle: &IpcHandle) -> Result<(Held, usize)> {
        // SAFETY: each writes only its outputs, or ends what the first made.
        unsafe {
            let open = |it| (self.calls.open)(it, ByValue(*handle), LAZY_PEER_ACCESS);
            let address = self.device.call(|_| output(open))?;
            let held = self.hold(address, move |calls| (calls.close)(address));
            let mut start = 0;
            let bytes: usize =
                self.device.call(|_| output(|it| (self.calls.range)(&mut start, it, address)))?;
            Ok((held, bytes - (address - start) as usize))
        }
    }
}
