//! Texture and surface references, as CUDA had them before version 12.
//!
//! On the device a reference is a variable that holds an object's handle, and binding it makes that object.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use offramp_runtime::textures::Sampler;
use offramp_runtime::{Address, Context, Result, Texture};
use parking_lot::Mutex;

use crate::devices::Device;
use crate::textures::Recipe;

static BINDINGS: Mutex<Vec<Binding>> = Mutex::new(Vec::new());
static HAS_BOUND: AtomicBool = AtomicBool::new(false);

struct Binding {
    /// The host's variable.
    reference: Address,
    recipe: Recipe,
    object: Texture,
}

impl Binding {
    /// A launch keeps the binding that it was made with, so earlier ones must end first.
    fn new(open: &Device, reference: Address, recipe: Recipe) -> Result<Self> {
        let (variable, object) = (open.variable(reference)?, recipe.make(&open.context)?);
        open.context.synchronize()?;
        // SAFETY: the variable of a reference holds a handle, and the device is idle.
        unsafe { open.context.write_now(variable.address, &object.handle()) }?;
        Ok(Self { reference, recipe, object })
    }

    fn is_on(&self, context: &Arc<Context>) -> bool {
        Arc::ptr_eq(self.object.context(), context)
    }
}

/// Binds the reference that the host has at this address.
pub fn bind(open: &Device, reference: Address, recipe: Recipe) -> Result<()> {
    let binding = Binding::new(open, reference, recipe)?;
    unbind(open, reference);
    BINDINGS.lock().push(binding);
    HAS_BOUND.store(true, Relaxed);
    Ok(())
}

/// Undoes a [`bind`], if there was one.
pub fn unbind(open: &Device, reference: Address) {
    BINDINGS.lock().retain(|it| it.reference != reference || !it.is_on(&open.context));
}

/// A program may change how a texture is read after it has bound it, so each launch looks.
#[inline]
pub fn refresh(open: &Device, sampler_of: impl Fn(Address) -> Option<Sampler>) -> Result<()> {
    if !HAS_BOUND.load(Relaxed) {
        return Ok(());
    }
    for binding in BINDINGS.lock().iter_mut().filter(|it| it.is_on(&open.context)) {
        // The reference may be of a library that has been unloaded.
        let is_texture =
            binding.recipe.sampler.is_some() && open.variable(binding.reference).is_ok();
        let sampler = is_texture.then(|| sampler_of(binding.reference)).flatten();
        if sampler.is_some() && sampler != binding.recipe.sampler {
            let recipe = Recipe { sampler, ..binding.recipe };
            // The texels may have been freed since, which matters only if a kernel reads them.
            match Binding::new(open, binding.reference, recipe) {
                Ok(new) => *binding = new,
                Err(error)
                    if offramp_runtime::Cause::of(&error)
                        == offramp_runtime::Cause::InvalidFilter =>
                {
                    return Err(error);
                }
                Err(_) => binding.recipe = recipe,
            }
        }
    }
    Ok(())
}

pub(crate) fn forget(context: &Arc<Context>) {
    BINDINGS.lock().retain(|binding| !binding.is_on(context));
}
