//! Nothing is lost: not to a reload, a full storage, a crash, a lost GPU, a second file or a new deployment.

use std::fs;

use serde_json::json;

use super::{RECTANGLE, check_download, solve_and_check};
use crate::browser::{Page, wait_until};
use crate::program::root;

const OWN_KEY: &str = "routeloom:/some/sub/path/:own";

/// Runs the script in each worker before it starts.
fn tamper_with_workers(page: &Page, script: &str) {
    let loader = fs::read_to_string(root().join("dist/loader.js")).unwrap();
    page.host("loader.js", format!("{script}\n{loader}").into());
    page.reload();
}

#[test]
fn a_reload_restores_the_work_which_no_sample_replaces_until_it_is_cleared() {
    let page = Page::open("?time=0.3");
    page.scratch.succeed("generate --stops 120 --seed 8 --output a.vrp");
    let cost = solve_and_check(&page, "a.vrp", "sol");
    page.reload();
    page.await_done();
    assert_eq!(check_download(&page, "a.vrp", "sol"), cost);

    page.click("[data-testid=sample]");
    page.await_done();
    page.reload();
    page.wait_for_text("name", "deliveries-1");
    page.click("[data-testid=tab-share]");
    page.click("[data-testid=reopen]");
    page.wait_for_value("cost", &cost.to_string());

    page.click("[data-testid=clear]");
    page.reload();
    page.await_done();
    assert_eq!(
        (page.evaluate("localStorage.length"), page.value("origin").unwrap()),
        (json!(0), "policy".into())
    );
}

#[test]
fn neither_answering_a_links_question_nor_a_bad_file_touches_the_users_work() {
    let page = Page::open("?time=0.1");
    page.drop_file("day.csv", RECTANGLE);
    page.await_done();
    let own = || page.evaluate(&format!("localStorage.getItem('{OWN_KEY}')"));
    let before = own();
    page.host("asks.csv", "X,Y,Demand\n0,0,0\n5,0,1\n".into());
    page.visit("#instance=asks.csv");
    page.wait_for_text("error", "no capacity");
    page.type_into("[name=capacity]", "1");
    page.click("[data-testid=plan]");
    page.wait_for_value("cost", "10");
    page.drop_file("junk.csv", "?");
    page.wait_for_text("error", "junk.csv");
    assert!(before.is_string() && own() == before);
}

#[test]
fn work_saved_in_version_1_opens_whole_and_a_newer_version_is_left_alone() {
    let page = Page::open("?time=0.1");
    let store = |text: &str| {
        page.evaluate(&format!("localStorage.setItem('{OWN_KEY}', {})", json!(text)));
        page.reload();
        page.await_done();
    };
    // Its plan is not the best, so the cost shows that it was restored and not solved anew.
    store(include_str!("saved-v1.json"));
    assert_eq!(page.cost(), 16.0);

    page.click("[data-testid=tab-share]");
    page.click("[data-testid=clear]");
    let newer = r#"{"version":2,"work":[]}"#;
    store(newer);
    page.drop_file("day.csv", RECTANGLE);
    page.wait_for_text("unsaved", "a newer Routeloom");
    assert_eq!(page.evaluate(&format!("localStorage.getItem('{OWN_KEY}')")), newer);
}

#[test]
fn full_or_blocked_storage_does_no_harm() {
    let page = Page::open("?time=0.1");
    for (sabotage, cause) in [
        (
            "for (let size = 1 << 22, key = 0; size; ) try { localStorage.setItem(key++, 'x'.repeat(size)) } catch { size >>= 1 }",
            "does not fit",
        ),
        (
            "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError') } })",
            "blocks",
        ),
    ] {
        page.run_before_each_load(sabotage);
        page.reload();
        page.scratch.write("day.csv", RECTANGLE);
        assert_eq!(solve_and_check(&page, "day.csv", "csv"), 14.0);
        page.wait_for_text("unsaved", cause);
    }
}

#[test]
fn after_a_crash_the_search_goes_on_from_the_best_plan() {
    let page = Page::open("?time=100000&search=lns");
    tamper_with_workers(
        &page,
        "globalThis.trap = new BroadcastChannel('crash'); trap.onmessage = () => { throw new Error('crash') };",
    );
    page.scratch.succeed("generate --stops 300 --output a.vrp");
    page.pick(&page.scratch.path("a.vrp"));
    page.wait_for_value("phase", "improving");
    let first = page.scratch.solved_cost("a.vrp --decode greedy --search none");
    let before = wait_until("a better plan", || Some(page.cost()).filter(|&cost| cost < first));
    page.evaluate("new BroadcastChannel('crash').postMessage(0)");
    page.wait_for_text("error", "The solver crashed");
    page.wait_for_value("origin", "plan");
    page.wait_for_value("phase", "improving");
    page.click("[data-testid=stop]");
    page.await_done();
    assert!(check_download(&page, "a.vrp", "sol") <= before);
}

#[test]
fn a_lost_gpu_gives_way_to_the_cpu() {
    let page = Page::open("?device=webgpu&time=0.1");
    let destroy = "const { requestDevice } = GPUAdapter.prototype, { submit } = GPUQueue.prototype; let device, submitted = 0; \
        GPUAdapter.prototype.requestDevice = async function (wanted) { return device = await requestDevice.call(this, wanted) }; \
        GPUQueue.prototype.submit = function (work) { if (++submitted == 3) device.destroy(); submit.call(this, work) };";
    tamper_with_workers(&page, destroy);
    page.scratch.succeed("generate --stops 40 --output a.vrp");
    solve_and_check(&page, "a.vrp", "sol");
    page.wait_for_text("error", "carries on with the CPU");
    assert_eq!(page.value("device").unwrap(), "cpu");
}

#[test]
fn a_second_file_never_shows_the_first_ones_results() {
    let page = Page::open("?time=100000");
    page.scratch.succeed("generate --stops 2000 --output a.vrp");
    page.pick(&page.scratch.path("a.vrp"));
    page.wait_for_value("phase", "improving");
    page.evaluate(
        "window.seen = new Set(); addEventListener('drop', () => new MutationObserver(() => seen.add(document.querySelector('[data-testid=cost]').dataset.value)) \
         .observe(document.body, { subtree: true, attributes: true, childList: true }), true)",
    );
    page.drop_file("day.csv", RECTANGLE);
    page.await_done();
    assert_eq!(page.evaluate("[...seen].filter(cost => cost > 30).length + ' ' + seen.has('14')"), "0 true");
}

#[test]
fn a_worker_of_another_deployment_is_never_used() {
    let page = Page::open("?time=0.1");
    page.drop_file("day.csv", RECTANGLE);
    page.await_done();
    let build = page.requested_build();
    let mut worker = fs::read(root().join("dist/worker_bg.wasm")).unwrap();
    while let Some(at) = worker.windows(build.len()).position(|window| window == build.as_bytes()) {
        worker[at] = b'x';
    }
    page.host("worker_bg.wasm", worker);
    page.reload();
    page.wait_for_text("error", "A new version of Routeloom");

    page.host("worker_bg.wasm", fs::read(root().join("dist/worker_bg.wasm")).unwrap());
    page.reload();
    page.wait_for_value("cost", "14");
}
