//! Translates one function: its parameters, registers, labels and guards.

use std::cell::{Cell, RefCell};

use offramp_ir::{Access, Block, Op, Slot, Space, Terminator, Type};
use rustc_hash::FxHashMap;

use super::builder::{Builder, Tally, Val, Vals};
use super::step::{Step, ir_type};
use super::{Context, Problem, Translated, instructions, invalid};
use crate::error::{Fault, quote};
use crate::link::{Passing, Routine, RoutineKind};
use crate::syntax::{self, Body, Instruction, Item, Label, Parser, StateSpace};
use crate::{Error, limits};

/// The function that is being translated.
pub struct Frame<'t> {
    pub b: &'t Builder,
    pub context: &'t Context<'t>,
    pub routine: &'t Routine,
    pub body: &'t Body<'t>,
    /// The block that starts at each instruction that something jumps to.
    pub blocks: FxHashMap<usize, Block>,
    /// Where `ret` leads in a device function.
    pub epilogue: Block,
    /// The carry flag.
    pub carry: Val<'t>,
    /// By declaration, number and component. Each is made when it is first used.
    registers: RefCell<FxHashMap<(u32, u32, u32), Val<'t>>>,
    homes: RefCell<FxHashMap<u32, Home<'t>>>,
    local_bytes: Cell<u64>,
}

/// Where a `.local` or `.param` variable lives.
#[derive(Clone, Copy)]
enum Home<'t> {
    Slot(Slot),
    /// In the caller's memory, at this address.
    Caller(Val<'t>),
}

pub fn translate(context: &Context<'_>, index: u32, tally: Tally) -> Result<Builder, Error> {
    let routine = &context.linked.routines[index as usize];
    let unit = &context.linked.units[routine.unit];
    let build = || {
        let Some(Item::Function(function)) = Parser::new(&unit.text, routine.start).item()? else {
            unreachable!("the linker found a function here");
        };
        let syntax::Function { body: Some(body), needs_clusters, .. } = &*function else {
            unreachable!("only a function with a body is asked for");
        };
        if *needs_clusters {
            return Err(Fault::new(routine.start.line, "clusters of blocks are not supported"));
        }
        let b = Builder::new(
            &routine.name,
            routine.signature.return_types().collect(),
            context.warp,
            tally,
        );
        Frame::new(&b, context, routine, body).run(&unit.text)?;
        Ok(b)
    };
    build().map_err(|Fault { line, message }| {
        let kernel = quote(&context.kernel.name);
        let message = match routine.kind {
            RoutineKind::Kernel => format!("kernel {kernel}: {message}"),
            _ => format!("kernel {kernel}, in {}: {message}", quote(&routine.name)),
        };
        Fault { line, message }.in_unit(&unit.name)
    })
}

fn fault(line: u32, subject: &str, problem: Problem) -> Fault {
    match problem {
        Problem::Unsupported => Fault::new(line, format!("{} is not supported", quote(subject))),
        Problem::Invalid(why) => Fault::new(line, format!("{}: {why}", quote(subject))),
    }
}

impl<'t> Frame<'t> {
    fn new(
        b: &'t Builder,
        context: &'t Context<'t>,
        routine: &'t Routine,
        body: &'t Body<'t>,
    ) -> Self {
        let mut blocks = FxHashMap::default();
        for label in body.free_names.iter().filter_map(|free| free.label) {
            if let Label::Code(position) = body.labels[label as usize] {
                blocks.entry(position).or_insert_with(|| b.add_block());
            }
        }
        Self {
            b,
            context,
            routine,
            body,
            blocks,
            epilogue: b.add_block(),
            carry: b.variable(Type::I1),
            registers: RefCell::default(),
            homes: RefCell::default(),
            local_bytes: Cell::new(0),
        }
    }

    pub fn is_kernel(&self) -> bool {
        self.routine.kind == RoutineKind::Kernel
    }

    /// Parses the function once more, now that its labels are known.
    fn run(&self, text: &'t str) -> Result<(), Fault> {
        let in_head = |problem| fault(self.routine.start.line, &self.routine.name, problem);
        if !self.is_kernel() {
            self.receive_arguments().map_err(in_head)?;
        }
        let lines_before = self.context.lines_before[self.routine.unit];
        let enter_label = |position| self.blocks.get(&position).map(|&block| self.b.enter(block));
        let mut position = 0;
        Parser::new(text, self.routine.start).item_visiting(&mut |instruction| {
            let Instruction { line, opcode, .. } = *instruction;
            self.b.line.set(lines_before + line);
            enter_label(position);
            position += 1;
            self.instruction(instruction).map_err(|problem| fault(line, opcode, problem))?;
            let limit = limits::OPERATIONS;
            if self.b.tally().made > limit {
                return Err(Fault::new(line, format!("it needs more than {limit} operations")));
            }
            Ok(())
        })?;
        self.b.line.set(0);
        enter_label(position);
        if self.is_kernel() {
            self.b.stop(Terminator::Exit);
            return Ok(());
        }
        self.b.enter(self.epilogue);
        self.return_results().map_err(in_head)
    }

    fn instruction(&self, instruction: &Instruction<'t>) -> Translated {
        let step = Step::new(self, instruction)?;
        let guard = step.guard()?;
        let mark = self.b.mark();
        if step.name == "bra" {
            instructions::branch(&step, guard)?;
            return step.finish().map(drop);
        }
        instructions::translate(&step)?;
        let mut writes = step.finish()?;

        // An instruction reads all its registers, the guard too, before it writes any.
        let snapshot = |value: Val<'t>| self.b.emit(Op::Copy, &[value], value.ty);
        let select_on = guard.filter(|_| self.b.is_pure_since(mark));
        for (register, value) in &mut writes {
            *value =
                select_on.map_or_else(|| snapshot(*value), |guard| guard.select(*value, *register));
        }
        for (register, value) in writes {
            self.b.define(Op::Copy, &[value], &[register]);
        }
        if let (Some(guard), None) = (guard, select_on) {
            self.b.guard_since(mark, guard);
        }
        Ok(())
    }

    /// The registers of a parameter or a result that is declared `.reg`, and otherwise none.
    fn formal_registers(&self, local: u32) -> Translated<Vals<'t>> {
        let formal = &self.body.locals[local as usize];
        let count = if formal.space == StateSpace::Reg { formal.components() } else { 0 };
        (0..count).map(|component| self.register(local, 0, component)).collect()
    }

    fn receive_arguments(&self) -> Translated {
        let (signature, access) = (&self.routine.signature, Access::weak(Space::Local));
        for (local, passing) in (0..).zip(signature.returns.iter().chain(&signature.params)) {
            let is_result = (local as usize) < signature.returns.len();
            let registers = self.formal_registers(local)?;
            match (*passing, &registers[..]) {
                (Passing::Address(_), _) => {
                    let address = self.b.parameter(Type::I64);
                    self.homes.borrow_mut().insert(local, Home::Caller(address));
                    if !is_result && !registers.is_empty() {
                        self.b.define(Op::Load(access), &[address], &registers);
                    }
                }
                _ if is_result => {}
                (Passing::Value(ty), &[register]) => {
                    self.b.define(Op::Copy, &[self.b.parameter(ty).cast(register.ty)], &[register]);
                }
                (Passing::Value(ty), _) => {
                    self.b.store(access, self.local_address(local)?.1, &[self.b.parameter(ty)]);
                }
            }
        }
        Ok(())
    }

    fn return_results(&self) -> Translated {
        let (mut results, access) = (Vec::new(), Access::weak(Space::Local));
        for (local, passing) in (0..).zip(&self.routine.signature.returns) {
            let address = || self.local_address(local).map(|(_, address)| address);
            match (*passing, &self.formal_registers(local)?[..]) {
                (Passing::Address(_), []) => {}
                (Passing::Address(_), registers) => self.b.store(access, address()?, registers),
                (Passing::Value(ty), [register]) => results.push(register.cast(ty).value),
                (Passing::Value(ty), _) => {
                    results.push(self.b.emit(Op::Load(access), &[address()?], ty).value);
                }
            }
        }
        self.b.stop(Terminator::Return(results));
        Ok(())
    }

    /// One component of a register. A `.b128` register has two.
    pub fn register(&self, local: u32, number: u32, component: u32) -> Translated<Val<'t>> {
        let declared = self.body.locals[local as usize].ty;
        let ty = if declared.bits() > 64 { Type::I64 } else { ir_type(declared)? };
        let mut registers = self.registers.borrow_mut();
        Ok(*registers.entry((local, number, component)).or_insert_with(|| self.b.variable(ty)))
    }

    /// The address of a `.local` or `.param` variable, and the space that it is in.
    pub fn local_address(&self, local: u32) -> Translated<(Space, Val<'t>)> {
        if self.is_kernel()
            && let Some(parameter) = self.context.kernel.parameters.get(local as usize)
        {
            return Ok((Space::Param, self.b.window_address(parameter.offset)));
        }
        let variable = &self.body.locals[local as usize];
        let home = *self.homes.borrow_mut().entry(local).or_insert_with(|| {
            self.local_bytes.update(|bytes| bytes + variable.size + u64::from(variable.align));
            // Programs read the start of an array as a vector, and count on a card's aligned frames.
            let align = variable.align.max(if variable.size >= 16 { 16 } else { 1 });
            Home::Slot(self.b.slot(variable.size as u32, align))
        });
        if self.local_bytes.get() > limits::LOCAL_BYTES {
            return invalid(format!(
                "local variables take more than {} bytes",
                limits::LOCAL_BYTES
            ));
        }
        let address = match home {
            Home::Slot(slot) => self.b.emit(Op::SlotAddress(slot), &[], Type::I64),
            Home::Caller(address) => address,
        };
        Ok((Space::Local, address))
    }
}
