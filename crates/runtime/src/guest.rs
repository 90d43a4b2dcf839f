//! One instance of the module.

use wasmtime::{InstancePre, Memory, Result, Store, StoreLimitsBuilder, Trap, TypedFunc, bail, format_err};

use crate::wapc::Exchange;
use crate::{Limits, TICK};

pub(crate) struct Guest {
    store: Store<Exchange>,
    memory: Memory,
    entry: TypedFunc<(u32, u32), u32>,
    /// The memory as it was before the first call.
    pristine: Vec<u8>,
    limits: Limits,
}

impl Guest {
    pub(crate) fn new(linked: &InstancePre<Exchange>, limits: Limits) -> Result<Self> {
        let caps = StoreLimitsBuilder::new().memory_size(limits.memory).table_elements(1 << 16);
        let mut store =
            Store::new(linked.module().engine(), Exchange::new(caps.trap_on_grow_failure(true).build()));
        store.limiter(|exchange| &mut exchange.limits);
        store.set_epoch_deadline(ticks(limits));

        let instance = linked.instantiate(&mut store)?;
        let memory =
            instance.get_memory(&mut store, "memory").ok_or_else(|| format_err!("it exports no memory"))?;
        store.data_mut().memory = Some(memory);
        for name in ["_start", "wapc_init"] {
            if let Some(start) = instance.get_func(&mut store, name) {
                start.typed::<(), ()>(&store)?.call(&mut store, ())?;
            }
        }
        let entry = instance.get_typed_func(&mut store, "__guest_call")?;
        Ok(Self { pristine: memory.data(&store).to_vec(), store, memory, entry, limits })
    }

    pub(crate) fn call(&mut self, operation: &'static str, payload: [&[u8]; 2]) -> Result<&[u8]> {
        let length = self.store.data_mut().begin(operation, payload);
        self.store.set_epoch_deadline(ticks(self.limits));
        let outcome = self.entry.call(&mut self.store, (operation.len().try_into()?, length.try_into()?));
        let reply = &self.store.data().reply;
        match outcome {
            Ok(1) => Ok(reply),
            Ok(_) => bail!("{:.500}", String::from_utf8_lossy(reply)),
            Err(error) if error.downcast_ref() == Some(&Trap::Interrupt) => {
                bail!("it ran past its deadline of {:?}", self.limits.deadline)
            }
            Err(error) => Err(error),
        }
    }

    /// Undoes the last call. Memory cannot shrink, so an instance that grew is not kept.
    pub(crate) fn reset(mut self) -> Option<Self> {
        let memory = self.memory.data_mut(&mut self.store);
        (memory.len() == self.pristine.len()).then(|| memory.copy_from_slice(&self.pristine))?;
        Some(self)
    }
}

/// One more than the deadline needs, because the first tick may come at once.
fn ticks(limits: Limits) -> u64 {
    limits.deadline.div_duration_f64(TICK).ceil() as u64 + 1
}
