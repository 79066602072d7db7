mod hazards;
mod invocations;
mod paths;
mod searches;
