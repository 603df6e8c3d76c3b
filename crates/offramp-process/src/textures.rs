//! The arrays, textures and surfaces that a program has handles to.

use std::collections::BTreeMap;
use std::sync::Arc;

use offramp_runtime::textures::{ArrayShape, Sampler, Texels, View};
use offramp_runtime::{Array, ArrayLevel, Cause, Context, Result, Texture};
use parking_lot::Mutex;

use crate::handles::Handles;

/// Arrays, and the levels of mipmapped ones.
pub static ARRAYS: Handles<ArrayLevel> = Handles::new("array", Cause::InvalidHandle);
/// Mipmapped arrays.
pub static MIPMAPS: Handles<Mipmap> = Handles::new("mipmapped array", Cause::InvalidHandle);

/// A driver numbers textures and surfaces apart, and for each device. So the key is the address of the
/// context, whether it is a surface, and the handle.
static OBJECTS: Mutex<BTreeMap<(usize, bool, u64), Object>> = Mutex::new(BTreeMap::new());

/// A mipmapped array.
pub struct Mipmap {
    context: Arc<Context>,
    /// Their handles.
    pub levels: Vec<usize>,
}

/// What a texture or a surface was made from.
#[derive(Clone, Copy, PartialEq)]
pub struct Recipe {
    /// With the handle of any array.
    pub texels: Texels<usize>,
    /// A surface has none.
    pub sampler: Option<Sampler>,
    /// If it was given one.
    pub view: Option<View>,
}

struct Object {
    texture: Texture,
    recipe: Recipe,
}

/// Makes an array, or a mipmapped one if it has `levels`, and returns its handle.
pub fn create_array(
    context: &Arc<Context>,
    shape: ArrayShape,
    levels: Option<u32>,
) -> Result<usize> {
    let array = Array::new(context, shape, levels)?;
    let handles = Vec::from_iter(array.levels().map(|level| ARRAYS.insert(level)));
    Ok(match levels {
        None => handles[0],
        Some(_) => MIPMAPS.insert(Mipmap { context: context.clone(), levels: handles }),
    })
}

/// Waits for its device, and ends an array that is no level of another.
pub fn destroy_array(handle: usize) -> Result<()> {
    let array = ARRAYS.get(handle)?.array.clone();
    if array.is_mipmapped() {
        return Err(Cause::InvalidValue.because("a level ends only with its mipmapped array"));
    }
    array.context().synchronize().and(ARRAYS.remove(handle))
}

/// Waits for its device, and ends a mipmapped array.
pub fn destroy_mipmap(handle: usize) -> Result<()> {
    let mipmap = MIPMAPS.get(handle)?;
    let waited = mipmap.context.synchronize();
    MIPMAPS.remove(handle)?;
    mipmap.levels.iter().try_for_each(|&level| ARRAYS.remove(level)).and(waited)
}

impl Recipe {
    /// Makes an object that has no handle.
    pub fn make(&self, context: &Arc<Context>) -> Result<Texture> {
        let array = |handle| ARRAYS.get(handle).map(|it| ArrayLevel::clone(&it));
        let texels = match self.texels {
            Texels::Array(handle) => Texels::Array(array(handle)?),
            Texels::Mipmapped(handle) => Texels::Mipmapped(array(MIPMAPS.get(handle)?.levels[0])?),
            Texels::Linear { address, format, bytes } => Texels::Linear { address, format, bytes },
            Texels::Pitched { address, format, size, pitch } => {
                Texels::Pitched { address, format, size, pitch }
            }
        };
        match (&self.sampler, &texels) {
            (Some(sampler), _) => Texture::new(context, &texels, sampler, self.view.as_ref()),
            (None, Texels::Array(array)) => Texture::surface(context, array),
            _ => Err(Cause::InvalidValue.because("a surface needs an array")),
        }
    }

    /// Makes an object, and returns its handle.
    pub fn create(self, context: &Arc<Context>) -> Result<u64> {
        let texture = self.make(context)?;
        let handle = texture.handle();
        OBJECTS
            .lock()
            .insert(key(context, self.sampler.is_none(), handle), Object { texture, recipe: self });
        Ok(handle)
    }

    /// That of one of this device's objects.
    pub fn of(context: &Arc<Context>, is_surface: bool, handle: u64) -> Result<Self> {
        OBJECTS
            .lock()
            .get(&key(context, is_surface, handle))
            .map(|it| it.recipe)
            .ok_or_else(unknown)
    }
}

fn key(context: &Arc<Context>, is_surface: bool, handle: u64) -> (usize, bool, u64) {
    (Arc::as_ptr(context).addr(), is_surface, handle)
}

fn unknown() -> offramp_runtime::Error {
    Cause::InvalidValue.because("the current device has no such texture or surface")
}

/// Ends one of this device's objects. Null is none.
pub fn destroy_object(context: &Arc<Context>, is_surface: bool, handle: u64) -> Result<()> {
    let object = OBJECTS.lock().remove(&key(context, is_surface, handle));
    if object.is_none() && handle != 0 { Err(unknown()) } else { context.check() }
}

/// Ends those of a device that is being reset.
pub(crate) fn forget(context: &Arc<Context>) {
    let is_its = |owner: &Arc<Context>| Arc::ptr_eq(owner, context);
    let objects =
        Vec::from_iter(OBJECTS.lock().extract_if(.., |_, it| is_its(it.texture.context())));
    drop(objects);
    crate::references::forget(context);
    MIPMAPS.remove_all(|mipmap| is_its(&mipmap.context));
    ARRAYS.remove_all(|level| is_its(level.array.context()));
}
