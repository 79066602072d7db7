mod against_sh;
mod commands;
mod limits;
mod scripts;

use crate::shell::testing::{check, check_runs, gets, lines, traced, traced_in};
use crate::shell::{Arg, Invocation, Trace};
