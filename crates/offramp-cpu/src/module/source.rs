//! Where a device's code comes from: the disk cache or the compiler.
//!
//! Code is kept under a digest of what its kernel reaches, so editing one kernel compiles only that
//! one again. Finding the digest takes a translation, so it is kept too, under the module's text.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use offramp_abi::compile::{CompileError, Compiled, Compiler, Effort, Form, Numbering, Request};
use offramp_abi::notes::Limit;
use offramp_cache::{Cache, Key};
use offramp_os::limits::with_mapping_limit;
use offramp_os::{signals, warn};
use offramp_ptx::names;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::CpuModule;
use super::code::{Binding, Code, Specialisation};
use crate::loader::LoadError;
use crate::{Settings, arch, host, lock};

type Digest = [u8; 32];

pub struct CodeSource {
    compiler: Arc<dyn Compiler>,
    cache: Cache,
    cpu: String,
    form: Form,
    /// Stands for all of these. The compiler is not asked before the first launch.
    key: OnceLock<Key>,
}

fn code_key(digest: &Digest, is_quick: bool) -> Key {
    Key::of("kernel").with(digest).with([is_quick.into()])
}

impl CodeSource {
    pub fn new(settings: &Settings, compiler: Arc<dyn Compiler>, cache: Cache) -> Self {
        Self {
            compiler,
            cache,
            cpu: settings.cpu.clone(),
            form: settings.form,
            key: OnceLock::new(),
        }
    }

    pub(super) fn code(
        self: &Arc<Self>,
        module: &CpuModule,
        kernel: usize,
        wanted: Specialisation,
    ) -> Result<Arc<Code>, CompileError> {
        let checker = &module.device.status.checker;
        let bind = |numbering| Binding {
            program: module.program.clone(),
            kernel,
            wanted,
            numbering,
            addresses: module.variables.addresses.clone(),
            checker: checker.clone(),
        };
        let Specialisation { block, translated } = wanted;
        let key = self.device_key().with(block.map(u32::to_le_bytes).as_flattened());
        let key = key.with([translated.into(), checker.is_some().into()]);
        let index_key = key.with(module.key().as_bytes()).with(kernel.to_le_bytes());
        if let Some((digest, numbering)) = self.get::<(Digest, Numbering)>(&index_key)
            && let Some(code) = self.cached(&bind(numbering), &digest, false)
        {
            return Ok(code);
        }

        let refused = |error: &dyn ToString| CompileError::Refused(error.to_string());
        let (extract, numbering) =
            module.program.extract(kernel, checker.is_some()).map_err(|it| refused(&it))?;
        let bytes = postcard::to_stdvec(&extract).map_err(|it| refused(&it))?;
        let digest = *key.with(bytes).as_bytes();
        self.put(&index_key, &(digest, &numbering));
        let binding = bind(numbering);
        if let Some(code) = self.cached(&binding, &digest, false) {
            return Ok(code);
        }
        let has_tiers = self.compiler.can_be_abandoned();
        let mut request = Request {
            kernel: extract,
            effort: if has_tiers { Effort::Bounded } else { Effort::Full },
            block,
            cpu: self.cpu.clone(),
            form: self.form,
            checked: checker.is_some(),
            translated,
        };
        let code = match self.cached(&binding, &digest, true).filter(|_| has_tiers) {
            Some(quick) => quick,
            None => self.compile(&mut request, &binding, &digest)?,
        };
        // The checker's reports must not depend on when better code arrives, so it keeps what it has.
        if checker.is_none() && code.prepared.notes.iter().any(|note| note.limit == Limit::Quick) {
            self.improve(Arc::downgrade(&code), request, binding, digest);
        }
        Ok(code)
    }

    /// Compiles good code in the background, for one kernel at a time. If that fails, the quick code stays.
    fn improve(
        self: &Arc<Self>,
        quick: Weak<Code>,
        request: Request,
        binding: Binding,
        digest: Digest,
    ) {
        static TURN: Mutex<()> = Mutex::new(());
        let (source, mut request) = (self.clone(), Request { effort: Effort::Full, ..request });
        let _ = signals::spawn("offramp-improve".into(), move || {
            let _turn = lock(&TURN);
            if quick.strong_count() == 0 {
                return;
            }
            match source.compile(&mut request, &binding, &digest) {
                Ok(better) => _ = quick.upgrade().map(|quick| quick.better.set(better)),
                Err(error) => warn_of_slow_code(&binding, &error.to_string()),
            }
        });
    }

    fn compile(
        &self,
        request: &mut Request,
        binding: &Binding,
        digest: &Digest,
    ) -> Result<Arc<Code>, CompileError> {
        let compiled = self.compile_within_limits(request)?;
        let code = load(binding, &compiled).map_err(|error| {
            let name = binding.name();
            let message = format!("the machine code of kernel `{name}` cannot be loaded: {error}");
            match error {
                LoadError::Memory(_) => CompileError::Unavailable(with_mapping_limit(message)),
                _ => CompileError::Refused(message),
            }
        })?;
        self.put(&code_key(digest, compiled.is_quick()), &compiled);
        Ok(code)
    }

    /// Past a limit it asks for simpler code, which is final if a full effort has failed.
    fn compile_within_limits(&self, request: &mut Request) -> Result<Compiled, CompileError> {
        let (effort, form) = (request.effort, request.form);
        let mut reply = self.compiler.compile(request);
        let is_over = |reply: &_| matches!(reply, Err(CompileError::OverLimit(_)));
        if !is_over(&reply) {
            return reply;
        }
        if (effort, form) == (Effort::Full, Form::WarpWide) {
            request.form = Form::OneLane;
            reply = self.compiler.compile(request);
        }
        if is_over(&reply) {
            request.effort = Effort::Least;
            reply = self.compiler.compile(request);
        }
        let notes =
            vec![if effort == Effort::Full { Limit::OverLimit } else { Limit::Quick }.at(0)];
        reply.map(|compiled| Compiled { notes, ..compiled })
    }

    fn cached(&self, binding: &Binding, digest: &Digest, is_quick: bool) -> Option<Arc<Code>> {
        load(binding, &self.get(&code_key(digest, is_quick))?).ok()
    }

    fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        postcard::from_bytes(&self.cache.get(key)?).ok()
    }

    fn put(&self, key: &Key, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.cache.put(key, &bytes);
        }
    }

    fn device_key(&self) -> Key {
        *self.key.get_or_init(|| {
            let key = Key::of("device").with(self.compiler.identity());
            let key = key.with([self.form as u8]).with(&self.cpu);
            if self.cpu == host::NATIVE { key.with(arch::cpu_fingerprint()) } else { key }
        })
    }
}

fn load(binding: &Binding, compiled: &Compiled) -> Result<Arc<Code>, LoadError> {
    let code = binding.load(compiled)?;
    if compiled.notes.iter().any(|note| note.limit == Limit::OverLimit) {
        warn_of_slow_code(binding, Limit::OverLimit.description());
    }
    Ok(Arc::new(code))
}

fn warn_of_slow_code(binding: &Binding, reason: &str) {
    let name = names::readable(binding.name());
    warn(&format!("warning: kernel `{name}` runs in the slow one-lane form: {reason}"));
}
