//! From a file to a checked plan, on each device and with each model.

use super::solve_and_check;
use crate::browser::Page;
use crate::conformance::folder;
use crate::program::root;

#[test]
fn a_software_adapter_is_passed_over_and_the_search_improves_the_policys_plan() {
    let page = Page::open("?time=1");
    for (problem, name, extension) in [("cvrp", "a.vrp", "sol"), ("tsp", "a.tsp", "tour")] {
        page.scratch.succeed(&format!("generate --problem {problem} --stops 200 --output {name}"));
        let built = page.scratch.solved_cost(&format!("{name} --start policy --decode greedy --search none"));
        assert!(solve_and_check(&page, name, extension) < built);
        assert_eq!(page.value("device").unwrap(), "cpu");
    }
}

#[test]
fn webgpu_builds_the_plan_that_the_cpu_builds() {
    let page = Page::open("?device=webgpu&time=0");
    page.scratch.succeed("generate --stops 6 --distribution uniform --capacity 15 --output tiny.vrp");
    let on_cpu = page.scratch.solved_cost("tiny.vrp --start policy --decode greedy --search none");
    assert_eq!(solve_and_check(&page, "tiny.vrp", "sol"), on_cpu);
    assert_eq!(page.value("device").unwrap(), "webgpu");
    page.screenshot("webgpu");
}

/// With no time to search, the page shows the plan that the program builds from the same weights.
fn assert_backbones_agree(device: &str, stops: usize, cases: &[(&str, &str)]) {
    for &(backbone, problem) in cases {
        let page = Page::open(&format!("?device={device}&time=0&model={backbone}"));
        let weights = page.scratch.copy(&root().join(format!("models/{backbone}-{problem}.safetensors")));
        page.scratch.succeed(&format!(
            "generate --problem {problem} --distribution uniform --stops {stops} --output a.txt"
        ));
        let built =
            page.scratch.solved_cost(&format!("a.txt --model {weights} --decode greedy --search none"));
        assert_eq!(solve_and_check(&page, "a.txt", "sol"), built, "{weights}");
        assert_eq!(page.value("device").unwrap(), device);
    }
}

#[test]
fn every_backbone_builds_the_programs_plan_on_the_cpu_and_on_webgpu() {
    let cases = [("pomo", "tsp"), ("sym-pomo", "cvrp"), ("omni-pomo", "tsp"), ("elg-pomo", "cvrp")];
    assert_backbones_agree("cpu", 40, &cases);
    // Fewer stops would be searched, however short the time.
    assert_backbones_agree("webgpu", 16, &cases);
}

#[test]
fn dropped_weights_are_used_at_once_and_damaged_ones_change_nothing() {
    let page = Page::open("?device=cpu&time=0");
    page.scratch.succeed("generate --stops 40 --output a.vrp");
    let local = solve_and_check(&page, "a.vrp", "sol");
    page.drop_file("torn.safetensors", "not weights");
    page.wait_for_text("error", "torn.safetensors: this is not a weights file");
    assert_eq!(page.cost(), local);

    let weights = page.scratch.copy(&root().join("models/pomo-cvrp.safetensors"));
    page.pick(&page.scratch.path(&weights));
    page.wait_for_text("note", "pomo-cvrp.safetensors holds POMO, trained for");
    let built = page.scratch.solved_cost(&format!("a.vrp --model {weights} --decode greedy --search none"));
    page.wait_for_value("cost", &built.to_string());
    page.screenshot("weights");

    page.click("[data-testid=tab-method]");
    page.wait_for_text("recipe", "backbone = \"pomo\"");

    page.scratch.succeed("generate --stops 2001 --output large.vrp");
    page.pick(&page.scratch.path("large.vrp"));
    page.wait_for_value("origin", "savings");
    assert_eq!(page.evaluate("document.body.innerText.includes('take at most 2000 stops')"), true);
    page.click("[data-testid=model]");
    page.wait_for_value("origin", "policy");
}

#[test]
fn benchmarks_are_built_improved_and_downloaded() {
    let Some(instances) = folder("ROUTELOOM_INSTANCES") else { return };
    let page = Page::open("?device=cpu&time=3");
    for (path, extension, best_known) in
        [("cvrplib/X/X-n502-k39.vrp", "sol", 69_226.0), ("tsplib/pr1002.tsp", "tour", 259_045.0)]
    {
        let name = page.scratch.copy(&instances.join(path));
        let cost = solve_and_check(&page, &name, extension);
        page.wait_for_text("gap", &format!("{:+.2}%", 100.0 * (cost / best_known - 1.0)));
        page.screenshot(&name);
    }
}

#[test]
fn neither_a_bad_file_nor_stop_loses_a_plan() {
    let page = Page::open("?time=100000");
    page.click("[data-testid=sample]:nth-child(2)");
    page.wait_for_value("phase", "improving");
    let first = page.cost();

    page.drop_file(
        "<b>bad.tsp",
        "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 NaN 1\n",
    );
    page.wait_for_text("error", "<b>bad.tsp: line 5: the x coordinate of node 2");
    assert_eq!(page.value("phase").unwrap(), "improving");
    page.screenshot("refused");

    page.click("[data-testid=stop]");
    page.wait_for_value("phase", "done");
    page.download("sol");
    page.scratch.succeed("generate --stops 600 --seed 1 --output sample.vrp");
    assert!(page.cost() <= first && page.scratch.checked_cost("sample.vrp plan.sol") == page.cost());
}

#[test]
fn a_dispatcher_is_asked_for_what_the_sheet_lacks_and_can_add_roads_and_a_plan() {
    let sheet = "Name\tLat\tLon\tDemand\tDue\n=1+1\t52.52\t13.40\t2\t9:00\n<img src=x>\t52.47\t13.40\t\t\na,b\t52.50\t13.33\t3\t\n";
    let page = Page::open("?time=0.1");
    page.paste(sheet);
    page.wait_for_text("error", "\"Due\" looks like time windows");
    page.click("[data-testid=plan]");
    page.wait_for_text("error", "no depot is marked");
    page.type_into("[name=depot]", "<img src=x>");
    page.click("[data-testid=plan]");
    page.wait_for_text("error", "no capacity");
    page.screenshot("asking");
    page.type_into("[name=capacity]", "5");
    page.click("[data-testid=plan]");
    page.wait_for_value("phase", "done");
    assert_eq!(
        page.evaluate(
            "document.images.length + ' ' + document.body.innerText.includes('The depot is \"<img src=x>\"')"
        ),
        "0 true"
    );

    page.click("[data-testid=tab-plan]");
    page.scratch.write("same.tsv", &sheet.replace("Due", "Type").replace("\t\t\n", "\t\tdepot\n"));
    for extension in ["sol", "tour", "json", "csv", "geojson", "gpx", "svg"] {
        page.download(extension);
        assert_eq!(
            page.scratch.checked_cost(&format!("same.tsv plan.{extension} --capacity 5")),
            page.cost()
        );
    }

    page.drop_file("roads.csv", ";=1+1;<img src=x>;a,b\n=1+1;0;1;20\n<img src=x>;30;0;2\na,b;4;50;0\n");
    page.wait_for_value("cost", "7");
    page.pick(&page.scratch.path("plan.csv"));
    page.wait_for_text("verdict", "plan.csv is feasible");
}

#[test]
fn options_apply_to_the_refused_file_and_a_run_without_a_plan_gives_way_to_the_last_one() {
    let page = Page::open("?time=0.1");
    page.drop_file("tour.csv", "x,y\n0,0\n3,0\n3,4\n");
    page.wait_for_value("cost", "12");
    page.drop_file("heavy.csv", "x,y,demand,capacity\n0,0,0,5\n1,0,6,\n2,0,6,\n3,0,6,\n");
    page.wait_for_text("error", "above the capacity 5");
    page.type_into("[name=capacity]", "10");
    page.type_into("[name=vehicles]", "2");
    page.click("[data-testid=plan]");
    page.wait_for_text("error", "no plan with at most 2 vehicles");
    page.wait_for_text("name", "tour");
    page.await_done();
    page.click("[data-testid=tab-plan]");
    page.download("sol");
    assert_eq!(page.scratch.read("plan.sol").lines().last(), Some("Cost 12"));
}

#[test]
fn several_workers_share_the_search_as_threads_do() {
    let page = Page::open("?device=cpu&workers=3");
    for (problem, name, extension) in [("cvrp", "a.vrp", "sol"), ("tsp", "a.tsp", "tour")] {
        page.scratch.succeed(&format!("generate --problem {problem} --stops 150 --output {name}"));
        let cost = solve_and_check(&page, name, extension);
        assert_eq!(page.value("workers").unwrap(), "3");
        assert!(cost < 1.01 * page.scratch.solved_cost(&format!("{name} --threads 3")));
    }
}
