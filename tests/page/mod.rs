//! The page, as its users meet it.

mod dispatching;
mod keeping;
mod learning;
mod sharing;
mod solving;

use crate::browser::Page;

/// A depot and three stops. One vehicle's best route has length 14.
const RECTANGLE: &str = "Name,X,Y,Demand,Capacity\nHome,0,0,,9\nA,4,0,1,\nB,4,3,1,\nC,0,3,1,\n";

/// Solves the file, and has the program check the downloaded plan against the cost shown.
fn solve_and_check(page: &Page, name: &str, extension: &str) -> f64 {
    page.pick(&page.scratch.path(name));
    page.await_done();
    assert_eq!(page.value("origin").unwrap(), "policy");
    check_download(page, name, extension)
}

fn check_download(page: &Page, arguments: &str, extension: &str) -> f64 {
    page.download(extension);
    assert_eq!(page.scratch.checked_cost(&format!("{arguments} plan.{extension}")), page.cost());
    page.cost()
}
