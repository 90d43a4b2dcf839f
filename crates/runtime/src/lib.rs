//! Runs the policy module in wasmtime, under a deadline and a memory cap.
//!
//! The module is compiled and linked once. Instances are kept warm, and after every call their
//! memory is put back as it was at the start, so no call can affect the next. An instance that
//! trapped or grew is thrown away.

mod guest;
mod wapc;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use stint_api::{Ask, Facts, Phase, Policy, PolicyError, Record, Resource, Verdict, abi};
use wasmtime::{Config, Engine, InstancePre, Module};

use crate::guest::Guest;
use crate::wapc::Exchange;

/// How often running calls are checked against their deadline.
const TICK: Duration = Duration::from_millis(50);

/// What one call may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Its time.
    pub deadline: Duration,
    /// Its memory, in bytes.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { deadline: Duration::from_millis(1500), memory: 128 << 20 }
    }
}

/// Why a module cannot serve as the policy.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// It does not compile, or imports something other than waPC.
    #[error("not a waPC WebAssembly module: {0}")]
    Invalid(String),
    /// It does not answer the question for its ABI version.
    #[error("not a stint policy, as it does not state its ABI version: {0}")]
    Mute(String),
    /// It speaks another version of the ABI.
    #[error("the module speaks ABI version {0}, and this host speaks {version}", version = abi::VERSION)]
    Mismatch(String),
    /// The thread that enforces deadlines did not start.
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
}

/// A loaded policy module. Any number of threads can call it at once.
pub struct Runtime {
    linked: InstancePre<Exchange>,
    limits: Limits,
    /// A caller takes the first that is not in use, and never waits for one.
    warm: Vec<Mutex<Option<Guest>>>,
    instances_made: AtomicU64,
}

impl Runtime {
    /// Compiles `module` and checks its ABI version.
    pub fn load(module: &[u8], limits: Limits) -> Result<Self, LoadError> {
        let invalid = |error: wasmtime::Error| LoadError::Invalid(format!("{error:#}"));
        let mut config = Config::new();
        config.epoch_interruption(true).wasm_backtrace_max_frames(None).wasm_multi_memory(false);
        let engine = Engine::new(&config).map_err(invalid)?;
        let module = Module::from_binary(&engine, module).map_err(invalid)?;
        let linked =
            wapc::linker(&engine).and_then(|linker| linker.instantiate_pre(&module)).map_err(invalid)?;

        let weak = engine.weak();
        thread::Builder::new().name("policy-deadline".into()).spawn(move || {
            while weak.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                thread::sleep(TICK);
            }
        })?;

        let slots = thread::available_parallelism().map_or(4, usize::from) * 2;
        let warm = (0..slots).map(|_| Mutex::new(None)).collect();
        let runtime = Self { linked, limits, warm, instances_made: AtomicU64::new(0) };
        let version =
            runtime.call(abi::ABI, [&[], &[]], |reply| Ok(String::from_utf8_lossy(reply).into_owned()));
        match version.map_err(|error| LoadError::Mute(error.to_string()))? {
            version if version == abi::VERSION => Ok(runtime),
            version => Err(LoadError::Mismatch(version.chars().take(20).collect())),
        }
    }

    /// How many instances have been made. It stops rising once they are warm, unless calls trap or
    /// need more memory than an instance starts with.
    pub fn instances_made(&self) -> u64 {
        self.instances_made.load(Ordering::Relaxed)
    }

    /// Calls `operation` with a payload in two parts, and reads the response.
    fn call<T>(
        &self,
        operation: &'static str,
        payload: [&[u8]; 2],
        read: impl FnOnce(&[u8]) -> Result<T, PolicyError>,
    ) -> Result<T, PolicyError> {
        let failed = |error: wasmtime::Error| PolicyError::Failed(error.root_cause().to_string());
        let mut slot = self.warm.iter().find_map(|slot| slot.try_lock().ok());
        let mut guest = match slot.as_mut().and_then(|slot| slot.take()) {
            Some(guest) => guest,
            None => {
                self.instances_made.fetch_add(1, Ordering::Relaxed);
                Guest::new(&self.linked, self.limits).map_err(failed)?
            }
        };
        let result = read(guest.call(operation, payload).map_err(failed)?);
        if let Some(slot) = &mut slot {
            **slot = guest.reset();
        }
        result
    }

    fn ask<T: DeserializeOwned>(
        &self,
        operation: &'static str,
        payload: [&[u8]; 2],
    ) -> Result<T, PolicyError> {
        self.call(operation, payload, |reply| abi::decode::<Result<T, PolicyError>>(reply)?.0)
    }
}

impl Policy for Runtime {
    fn assess(&self, phase: Phase, review: &[u8]) -> Result<Ask, PolicyError> {
        self.ask(abi::ASSESS, [&abi::encode(&phase)?, review])
    }

    fn decide(&self, ask: &Ask, facts: &Facts) -> Result<Verdict, PolicyError> {
        self.ask(abi::DECIDE, [&abi::encode(&(ask, facts))?, &[]])
    }

    fn measure(&self, resource: &Resource, object: &[u8]) -> Result<Record, PolicyError> {
        self.ask(abi::MEASURE, [&abi::encode(resource)?, object])
    }
}
