mod hazards;
mod invocations;
mod packages;
mod paths;
mod searches;
