mod generated;
mod regressions;
mod sabotage;
