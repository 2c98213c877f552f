//! What a student sees: the policy's steps, EPR, L2Seg, and runs side by side.

use super::{check_download, solve_and_check};
use crate::browser::Page;

fn numbers(page: &Page, test_id: &str) -> Vec<usize> {
    let value =
        page.await_script(&format!("document.querySelector('[data-testid={test_id}]')?.dataset.value"));
    value.as_str().unwrap().split(' ').map(|number| number.parse().unwrap()).collect()
}

#[test]
fn a_visitor_finds_a_sample_being_built_and_can_pause_step_and_scrub() {
    let page = Page::open_animated("?time=0.2");
    page.wait_for_text("steps", "Step");
    page.click("[data-testid=play]");
    page.wait_for_text("routes", "routes");
    page.set("[data-testid=scrubber]", "40");
    page.click("[data-testid=step]");
    page.wait_for_value("steps", "41");
    page.wait_for_text("steps", "%)");
    assert_eq!(page.value("phase").unwrap(), "constructing");
    page.screenshot("constructing");

    let first = page.cost();
    page.click("[data-testid=play]");
    page.await_done();
    assert!(page.cost() < first);
    page.click("[data-testid=step-back]");
    assert_eq!(page.evaluate("document.querySelector('[data-testid=layer-policy]').ariaPressed"), "true");
    assert_eq!(page.evaluate("localStorage.length"), 0);
}

#[test]
fn patterns_follow_k_and_segments_shrink_the_instance() {
    let page = Page::open("?time=0.3");
    page.scratch.succeed("generate --problem tsp --distribution uniform --stops 200 --output a.tsp");
    solve_and_check(&page, "a.tsp", "tour");
    page.click("[data-testid=layer-epr]");
    page.await_script("document.querySelector('[data-testid=patterns]').dataset.value != '0 0' || null");
    let short = numbers(&page, "patterns");
    page.set("[name=k]", "6");
    page.await_script(&format!(
        "!document.querySelector('[data-testid=patterns]').dataset.value.startsWith('{} ') || null",
        short[0]
    ));
    let long = numbers(&page, "patterns");
    // A tour has as many windows as stops, and each is one or the other.
    assert!(
        short[0] + short[1] == 200 && long[0] + long[1] == 200 && long[0] < short[0],
        "{short:?} {long:?}"
    );
    page.screenshot("patterns");

    page.click("[data-testid=layer-l2seg]");
    let shrinkage = numbers(&page, "shrinkage");
    assert!(shrinkage[0] == 200 && shrinkage[1] < 190, "{shrinkage:?}");
}

#[test]
fn each_search_gives_the_programs_plan_and_the_runs_share_the_chart() {
    let page = Page::open("?device=cpu&workers=1&segment=none");
    page.scratch.succeed("generate --distribution clustered --stops 60 --capacity 30 --output a.vrp");
    solve_and_check(&page, "a.vrp", "sol");
    page.click("[data-testid=tab-method]");
    for (button, search) in [(2, "lns"), (3, "l2d")] {
        page.click(&format!("[data-testid=search]:nth-child({button})"));
        page.await_done();
        assert!(
            page.cost() < 1.02 * page.scratch.solved_cost(&format!("a.vrp --search {search}")),
            "{search}"
        );
    }
    page.click("[data-testid=segment]:nth-child(2)");
    page.await_done();
    page.click("[data-testid=tab-plan]");
    check_download(&page, "a.vrp", "sol");
    assert_eq!(page.evaluate("document.querySelectorAll('[data-testid=curve]').length"), 4);
    assert_eq!(
        page.evaluate("document.querySelector('.chart li span').textContent"),
        "Local policy, L2D + L2Seg, seed 0"
    );
    page.screenshot("runs");
}

#[test]
fn the_segmenter_and_the_selector_run_on_webgpu() {
    let page = Page::open("?device=webgpu&search=l2d&segment=learned");
    page.drop_file("day.csv", super::RECTANGLE);
    page.await_done();
    page.click("[data-testid=layer-l2seg]");
    assert_eq!((page.cost(), numbers(&page, "shrinkage")[0]), (14.0, 3));
    assert_eq!(page.value("device").unwrap(), "webgpu");
}

#[test]
fn a_given_solution_is_checked_drawn_beside_ours_and_can_be_continued() {
    let page = Page::open("?time=0.1");
    page.scratch.succeed("generate --stops 30 --distribution uniform --output a.vrp");
    let theirs = page.scratch.solved_cost("a.vrp --start savings --search none --output theirs.sol");
    page.pick_all(&[&page.scratch.path("a.vrp"), &page.scratch.path("theirs.sol")]);
    page.await_done();
    page.wait_for_text("verdict", "theirs.sol is feasible");
    assert_eq!(
        page.evaluate("document.querySelector('[data-testid=verdict]').textContent.replace(/\\D/g, '')"),
        theirs.to_string()
    );
    assert_eq!(page.value("origin").unwrap(), "policy");
    page.screenshot("compare");

    let ours = page.cost();
    page.drop_file("short.sol", "Route #1: 1 2\nCost 1\n");
    page.wait_for_text("verdict", "short.sol is not feasible");
    assert_eq!(page.cost(), ours);
    page.click("[data-testid=continue-rival]");
    page.await_done();
    assert_eq!(page.value("origin").unwrap(), "plan");
    check_download(&page, "a.vrp", "sol");
}
