//! The arrays, textures and surfaces of NVIDIA's driver.

use std::ffi::{c_int, c_uint};
use std::sync::Arc;

use offramp_backend::Result;
use offramp_backend::textures::{ArrayShape, Format, Native, Sampler, Texels, TextureUnits, View};

use crate::device::Device;
use crate::driver::{Status, checked, output};

functions! {
    /// A handle of any of them is 64 bits wide.
    struct Calls {
        required {}
        optional {
            create_array(*mut u64, *const ArrayDescription): "cuArray3DCreate_v2";
            destroy_array(u64): "cuArrayDestroy";
            create_levels(*mut u64, *const ArrayDescription, c_uint): "cuMipmappedArrayCreate";
            level(*mut u64, u64, c_uint): "cuMipmappedArrayGetLevel";
            destroy_levels(u64): "cuMipmappedArrayDestroy";
            create_texture(*mut u64, *const Resource, *const TextureDescription, *const ViewDescription):
                "cuTexObjectCreate";
            destroy_texture(u64): "cuTexObjectDestroy";
            create_surface(*mut u64, *const Resource): "cuSurfObjectCreate";
            destroy_surface(u64): "cuSurfObjectDestroy";
        }
    }
}

/// `CUDA_ARRAY3D_DESCRIPTOR`.
#[repr(C)]
pub(crate) struct ArrayDescription {
    size: [usize; 3],
    format: [c_int; 2],
    flags: c_uint,
}

/// `CUDA_RESOURCE_DESC`. Each sort of resource uses as much of it as it needs.
#[repr(C)]
#[derive(Default)]
pub(crate) struct Resource {
    sort: c_int,
    place: u64,
    format: [c_int; 2],
    sizes: [usize; 3],
    zeros: [u64; 12],
}

/// `CUDA_TEXTURE_DESC`.
#[repr(C)]
pub(crate) struct TextureDescription {
    modes: [c_int; 3],
    filter: c_int,
    flags: c_uint,
    anisotropy: c_uint,
    level_filter: c_int,
    level_bias: f32,
    level_range: [f32; 2],
    border: [f32; 4],
    zeros: [c_int; 12],
}

/// `CUDA_RESOURCE_VIEW_DESC`.
#[repr(C)]
pub(crate) struct ViewDescription {
    format: c_int,
    size: [usize; 3],
    levels: [c_uint; 2],
    layers: [c_uint; 2],
    zeros: [c_uint; 16],
}

pub struct Units {
    pub device: Arc<Device>,
    pub calls: Calls,
}

struct Object {
    device: Arc<Device>,
    handle: u64,
    levels: Vec<u64>,
    destroy: unsafe extern "C" fn(u64) -> Status,
}

fn numbers(format: Format) -> [c_int; 2] {
    [format.number(), format.channels as c_int]
}

impl Resource {
    fn of(texels: &Texels<u64>) -> Self {
        let (sort, place, format, sizes) = match *texels {
            Texels::Array(array) => (0, array, [0; 2], [0; 3]),
            Texels::Mipmapped(array) => (1, array, [0; 2], [0; 3]),
            Texels::Linear { address, format, bytes } => {
                (2, address, numbers(format), [bytes, 0, 0])
            }
            Texels::Pitched { address, format, size: [width, height], pitch } => {
                (3, address, numbers(format), [width, height, pitch])
            }
        };
        Self { sort, place, format, sizes, ..Self::default() }
    }
}

impl Units {
    fn create(
        &self,
        destroy: unsafe extern "C" fn(u64) -> Status,
        create: impl FnOnce(*mut u64) -> Status,
    ) -> Result<Box<Object>> {
        let handle = self.device.call(|_| output(create))?;
        Ok(Box::new(Object { device: self.device.clone(), handle, levels: Vec::new(), destroy }))
    }
}

impl TextureUnits for Units {
    fn create_array(
        &self,
        &ArrayShape { format, size, flags }: &ArrayShape,
        levels: Option<u32>,
    ) -> Result<Box<dyn Native>> {
        let (calls, description) =
            (&self.calls, ArrayDescription { size, format: numbers(format), flags });
        // SAFETY: each reads the description, and writes only its output.
        unsafe {
            let Some(levels) = levels else {
                return Ok(
                    self.create(calls.destroy_array, |it| (calls.create_array)(it, &description))?
                );
            };
            let mut array = self.create(calls.destroy_levels, |it| {
                (calls.create_levels)(it, &description, levels)
            })?;
            let level = |number| output(|it| (calls.level)(it, array.handle, number));
            array.levels = self.device.call(|_| (0..levels).map(level).collect())?;
            Ok(array)
        }
    }

    fn create_texture(
        &self,
        texels: &Texels<u64>,
        sampler: &Sampler,
        view: Option<&View>,
    ) -> Result<Box<dyn Native>> {
        let description = TextureDescription {
            modes: sampler.modes.map(|mode| mode as c_int),
            filter: sampler.is_filtered.into(),
            flags: sampler.flags(),
            anisotropy: sampler.anisotropy,
            level_filter: sampler.blends_levels.into(),
            level_bias: sampler.level_bias,
            level_range: sampler.level_range,
            border: sampler.border,
            zeros: [0; 12],
        };
        let view = view.map(|view @ &View { size, levels, layers, .. }| ViewDescription {
            format: view.format_number(),
            size,
            levels,
            layers,
            zeros: [0; 16],
        });
        let view = view.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: it reads the descriptions, and writes only its output.
        Ok(self.create(self.calls.destroy_texture, |it| unsafe {
            (self.calls.create_texture)(it, &Resource::of(texels), &description, view)
        })?)
    }

    fn create_surface(&self, array: u64) -> Result<Box<dyn Native>> {
        // SAFETY: as above.
        Ok(self.create(self.calls.destroy_surface, |it| unsafe {
            (self.calls.create_surface)(it, &Resource::of(&Texels::Array(array)))
        })?)
    }
}

impl Native for Object {
    fn handle(&self) -> u64 {
        self.handle
    }

    fn levels(&self) -> &[u64] {
        &self.levels
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: this is the handle's last use.
        let _ = self.device.call(|_| checked(unsafe { (self.destroy)(self.handle) }));
    }
}
