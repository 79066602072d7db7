//! `exit`, `return`, `break` and `continue`.

use crate::shell::run::simple::Run;
use crate::shell::run::{Flow, State, Walker};

impl Walker<'_> {
    pub(super) fn jump(&mut self, name: &str, run: &Run, state: State) -> Flow {
        let operand = run.invocation.args().first();
        let number = operand.filter(|_| !run.guessed).and_then(|arg| arg.text.parse::<u8>().ok());
        let status = if operand.is_some() { number.map(|code| code == 0) } else { state.status };
        let (target, status) = match name {
            "exit" => {
                self.jumps.exit(Flow::of(state, status));
                return Flow::default();
            }
            "return" => (&mut self.jumps.returns, status),
            _ => {
                let level = self.jumps.loops.len().saturating_sub(number.unwrap_or(1).into());
                let Some(jumps) = self.jumps.loops.get_mut(level) else {
                    return Flow::success(state);
                };
                (if name == "break" { &mut jumps.breaks } else { &mut jumps.continues }, Some(true))
            }
        };
        target.add(Flow::of(state, status));
        Flow::default()
    }
}
