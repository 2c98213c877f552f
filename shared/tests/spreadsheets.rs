//! Sheets of stops, as people save them.

use std::io::{Cursor, Write};

use shared::formats::{File, InstanceOptions, Loaded, MOST_FILE_BYTES, Role, read_instance};
use shared::instance::Problem;
use shared::refusal::{Question, Refusal};

const CLEAN: &str = "Name,Latitude,Longitude,Demand,Phone
Dépôt,52.5,13.4,0,030 1
Müller,52.52,13.45,1.5,030 2
Café Señor,52.48,13.35,1200,030 3
";

fn file(bytes: &[u8]) -> File<'_> {
    File { name: "stops", bytes }
}

fn with_capacity() -> InstanceOptions {
    InstanceOptions { capacity: Some(2000.into()), ..InstanceOptions::default() }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Loaded, Refusal> {
    read_instance(file(bytes.as_ref()), None, &with_capacity())
}

fn read_tour(bytes: impl AsRef<[u8]>) -> Result<Loaded, Refusal> {
    read_instance(file(bytes.as_ref()), None, &InstanceOptions::default())
}

/// Each node's name, demand and place.
fn contents(Loaded { instance, .. }: Loaded) -> Vec<String> {
    let describe = |node| {
        format!(
            "{} {} {:?}",
            instance.label(node),
            instance.amount(instance.demand(node)),
            instance.degrees(node).unwrap()
        )
    };
    (0..instance.node_count()).map(describe).collect()
}

const EXPECTED: [&str; 3] =
    ["Dépôt 0 [13.4, 52.5]", "Müller 1.5 [13.45, 52.52]", "Café Señor 1200 [13.35, 52.48]"];

fn workbook(sheet_data: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let parts = [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="Stops" sheetId="1" r:id="r1"/></sheets></workbook>"#.into()),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{sheet_data}</sheetData></worksheet>")),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn sheet_data(csv: &str) -> String {
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    csv.lines().map(|line| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>())).collect()
}

#[test]
fn every_way_of_saving_gives_the_clean_result() {
    let continental = CLEAN.replace(',', ";").replace('.', ",");
    let files: Vec<Vec<u8>> = vec![
        CLEAN.into(),
        CLEAN.replace(',', "\t").replace('\n', "\r\n").into(),
        CLEAN.replace(',', " , ").replace('\n', "\r").into(),
        CLEAN.replace("1200", "\"1,200\"").into(),
        CLEAN.replace("Müller,52.52", "\"Müller\",\"52.52°\"").replace(",0,", ",,").into(),
        CLEAN.replace("Name,Latitude,Longitude,Demand", " CUSTOMER ,lat.,Lng (deg),Weight [kg]").into(),
        format!(
            "Monday's round\nLatitude checked, all fine\n,,,,\n\n{}Total,,,1201.5,\n",
            CLEAN.replace("\nM", "\n,,,,\n\nM")
        )
        .into(),
        format!("\u{feff}sep=;\n{continental}").into(),
        continental.replace("1200", "1.200").into(),
        continental.replace("1200", "1\u{a0}200,00").into(),
        encoding_rs::WINDOWS_1252.encode(&continental).0.into(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        workbook(&sheet_data(&format!("Monday\n{CLEAN}").replace("1.5", "1.5000000000000002"))),
    ];
    for (index, bytes) in files.into_iter().enumerate() {
        let loaded = read(bytes).unwrap_or_else(|refusal| panic!("file {index}: {refusal}"));
        assert_eq!(loaded.instance.columns()[0].cells, ["030 1", "030 2", "030 3"], "file {index}");
        assert_eq!(contents(loaded), EXPECTED, "file {index}");
    }
}

#[test]
fn western_names_survive_windows_1252() {
    for name in [
        "Zoë",
        "Ærø",
        "Søren",
        "São João",
        "Peña",
        "Straße",
        "Crème brûlée",
        "Ångström",
        "Œuvre",
        "O’Neil – €",
        "Þór",
        "Città",
        "Île",
        "Ì",
    ] {
        let text = format!("Name,X,Y\nHome,0,0\n{name},3,4\n");
        let loaded = read_instance(
            file(&encoding_rs::WINDOWS_1252.encode(&text).0),
            None,
            &InstanceOptions::default(),
        )
        .unwrap();
        assert_eq!(loaded.instance.label(1).to_string(), name);
    }
}

#[test]
fn distances_are_great_circles_and_the_notes_say_so() {
    let text = "city,lat,lon\nLondon,51.5074,-0.1278\nParis,48.8566,2.3522\n";
    let Loaded { instance, notes, .. } =
        read_instance(file(text.as_bytes()), None, &InstanceOptions::default()).unwrap();
    assert_eq!(instance.problem(), Problem::Tsp);
    assert!((instance.distances().length(0, 1) - 343.56).abs() < 0.01);
    assert!(notes[0].contains("straight lines in kilometres"));
}

#[test]
fn the_depot_is_chosen_or_marked_or_first_and_else_asked_for() {
    let depot = |text: &str, chosen: Option<&str>| {
        let options = InstanceOptions { depot: chosen.map(Into::into), ..with_capacity() };
        read_instance(file(text.as_bytes()), None, &options)
            .map(|loaded| loaded.instance.label(0).to_string())
            .map_err(|refusal| refusal.question)
    };
    assert_eq!(depot("name,x,y,demand\nA,0,0,\nB,1,1,0", None), Ok("A".into()));
    assert_eq!(depot("name,x,y,demand,depot\nA,0,0,0,no\nB,1,1,,X", None), Ok("B".into()));
    assert_eq!(depot("name,x,y,demand,type\nA,0,0,2,shop\nB,1,1,0,Depot", None), Ok("B".into()));
    assert_eq!(depot("name,x,y,demand\nA,0,0,2\nB,1,1,", Some("b")), Ok("B".into()));
    assert_eq!(depot("name,x,y,demand\nA,0,0,2\nB,1,1,", None), Err(Some(Question::Depot)));
    assert_eq!(depot("name,x,y,demand\nA,0,0,0\nB,1,1,1", Some("C")), Err(Some(Question::Depot)));
}

#[test]
fn each_ambiguity_is_refused_with_its_row_and_cause() {
    let faults = [
        ("52.52,", ",", "row 3: the value under \"Latitude\" is missing"),
        ("\nMüller,52.52", "\n\n\nMüller,152.52", "row 5: the latitude 152.52 is past 90"),
        ("\nMüller,52.52", "\r\n\r\nMüller,NaN", "row 4: the value under \"Latitude\" is \"NaN\""),
        ("1.5", "", "row 3: the value under \"Demand\" is missing"),
        ("1.5", "2 boxes", "row 3: the value under \"Demand\" is \"2 boxes\""),
        ("1.5", "2001", "row 3: stop \"Müller\" has the demand 2001, above the capacity 2000"),
        ("52.52,13.45", "52,52,13,45", "row 3: the row has 7 cells, and the header has 5"),
        ("030 2", "\"030 2", "row 3: a quote opens here and swallows the rows below"),
        ("Müller", "Dépôt", "row 3: the name \"Dépôt\" is already used in row 2"),
        ("Phone", "Delivery window", "row 1: the column \"Delivery window\" looks like time windows"),
        ("Phone", "PickupQty", "row 1: the column \"PickupQty\" looks like pickups"),
        ("Phone", "Volume", "row 1: the column \"Volume\" gives a second demand"),
        ("Latitude", "North", "no header row that names two coordinates"),
    ];
    for (from, to, expected) in faults {
        let message = read(CLEAN.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(message.contains(expected), "{to:?} gave {message:?}");
    }
    assert!(
        read("name,x,y,demand\nA,0,0,0\nB,1,1,\"1,200\"")
            .unwrap_err()
            .cause
            .contains("decimals or for thousands")
    );
    assert!(
        read("name,x,y,demand,depot\nA,0,0,0,1\nB,1,1,0,1").unwrap_err().cause.contains("several depots")
    );
    let no_capacity = read_instance(file(CLEAN.as_bytes()), None, &InstanceOptions::default());
    assert_eq!(no_capacity.unwrap_err().question, Some(Question::Capacity));
}

#[test]
fn an_ignored_column_is_still_carried() {
    let options = InstanceOptions { ignored_columns: vec!["due time".into()], ..with_capacity() };
    let loaded = read_instance(file(CLEAN.replace("Phone", "Due time").as_bytes()), None, &options).unwrap();
    assert_eq!(loaded.instance.columns()[0].header, "Due time");
    assert!(
        read_instance(file(CLEAN.as_bytes()), None, &options)
            .unwrap_err()
            .cause
            .contains("no column \"due time\"")
    );
}

#[test]
fn a_road_matrix_is_matched_by_name() {
    let roads =
        "km;Müller;Elsewhere;Café Señor;Dépôt\nCafé Señor;1,5;9;-;2\nDépôt;3;9;4;0\nMüller;;9;5;6,25\n";
    let with_roads = |roads: &str| {
        read_instance(
            file(CLEAN.as_bytes()),
            Some(File { name: "roads", bytes: roads.as_bytes() }),
            &with_capacity(),
        )
    };
    let loaded = with_roads(roads).unwrap();
    let lengths: Vec<_> = (0..9).map(|at| loaded.instance.distances().length(at / 3, at % 3)).collect();
    assert_eq!(lengths, [0.0, 3.0, 4.0, 6.25, 0.0, 5.0, 2.0, 1.5, 0.0]);
    assert_eq!(contents(loaded), EXPECTED);
    assert!(
        with_roads(&roads.replace("\nMüller", "\nMuller"))
            .unwrap_err()
            .to_string()
            .starts_with("roads: stop \"Müller\" has no row")
    );
    assert!(
        with_roads(&roads.replace(";3;", ";;"))
            .unwrap_err()
            .to_string()
            .contains("row 3: the distance from \"Dépôt\" to \"Müller\" is missing")
    );
    assert_eq!(
        [roads, CLEAN, "Route #1: 1 2"].map(|text| Role::of(file(text.as_bytes()))),
        [Role::Matrix, Role::Instance, Role::Plan]
    );
}

#[test]
fn a_workbook_is_never_allocated_from_its_claims() {
    let far_corner = format!(r#"{}<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#, sheet_data(CLEAN));
    assert!(
        read(workbook(&far_corner))
            .unwrap_err()
            .to_string()
            .contains("row 1048576: the value under \"Longitude\" is missing")
    );
    assert!(
        read(&workbook(&sheet_data(CLEAN))[..300])
            .unwrap_err()
            .cause
            .contains("not a readable xlsx workbook")
    );
}

#[test]
fn accents_survive_anywhere_in_a_long_file() {
    for filler in ["stop", "Café", "Caféé"] {
        let rows: String = (0..6000).map(|number| format!("{filler} {number},1,{number}\n")).collect();
        let text = format!("Name,X,Y\n{rows}Müller,0,0\n");
        for bytes in [text.as_bytes(), &encoding_rs::WINDOWS_1252.encode(&text).0] {
            assert_eq!(read_tour(bytes).unwrap().instance.label(6000).to_string(), "Müller");
        }
    }
}

#[test]
fn an_address_may_span_lines_and_a_stray_quote_may_not() {
    let address = "Flat 2\n12, High Street, 10115, Berlin";
    for text in [
        format!("X,Y,Address\n0,0,Yard\n3,4,\"{address}\"\n"),
        format!("Name,X,Y\nYard,0,0\n\"{address}\",3,4\n"),
    ] {
        assert_eq!(read_tour(text).unwrap().instance.label(1).to_string(), address);
    }
    for rows in ["A,0,0,\"\nB,1,1,\"\nC,2,2,", "A,0,0,\"open\rB,1,1,\rC,2,2,", "\"A,0,0,\n\"B,1,1,\nC,2,2,"] {
        let refusal = read_tour(format!("Name,X,Y,Note\n{rows}")).unwrap_err().to_string();
        assert!(refusal.contains("row 2: a quote opens here"), "{rows:?} gave {refusal}");
    }
}

#[test]
fn a_files_role_is_told_under_any_title() {
    let tables = [
        ("Name,X,Y\nA,0,0\nB,1,1\n", Role::Instance),
        ("Route,Order,Name,X,Y\n1,77,A,0,0\n1,78,B,1,1\n", Role::Instance),
        ("Name,Demand\nA,0\nB,1\n", Role::Instance),
        ("<from>,A,B\nA,0,1\nB,2,0\n", Role::Matrix),
        (",,A,B\n,a,0,1\n,b,2,0\n", Role::Matrix),
        ("Route,Order,Name,X,Y,Distance so far\n1,0,A,0,0,0\n", Role::Plan),
        ("name,route\nA,1\nB,1\n", Role::Plan),
    ];
    for title in ["", "Monday,4 January\n", "Route 1: 4 January\n", "<draft>\n", "{week 1}\n"] {
        for (table, role) in tables {
            let text = format!("{title}{table}");
            for bytes in [text.clone(), text.replace(',', "\t")] {
                assert_eq!(Role::of(file(bytes.as_bytes())), role, "{bytes:?}");
            }
        }
    }
}

fn read_with_roads(stops: &str, roads: &str, options: &InstanceOptions) -> Result<Loaded, Refusal> {
    read_instance(file(stops.as_bytes()), Some(file(roads.as_bytes())), options)
}

#[test]
fn a_road_matrix_may_have_a_title_a_margin_and_retyped_names() {
    let roads = ",From,Old Mill\n,,OLD  MILL,b\n,old\u{a0}mill,0,7\n,B,9,0\n";
    let Loaded { instance, .. } =
        read_with_roads("Name,X,Y\nOld Mill,0,0\nB,1,1", roads, &InstanceOptions::default()).unwrap();
    assert_eq!([instance.distances().length(0, 1), instance.distances().length(1, 0)], [7.0, 9.0]);
}

#[test]
fn a_road_matrix_past_the_limit_is_refused_at_its_header() {
    let header: String = (0..5001).map(|number| format!(",{number}")).collect();
    let refusal = read_with_roads("X,Y\n0,0\n1,1", &header, &InstanceOptions::default()).unwrap_err();
    assert!(refusal.to_string().contains("row 1: a matrix may have at most 5000 nodes"));
}

#[test]
fn a_header_is_told_by_its_meaning() {
    let with_column = |header: &str| read(CLEAN.replace("Phone", header));
    for header in ["Time zone", "Amount due", "Service address", "Driver notes", "Load ID", "Weight unit"] {
        assert_eq!(with_column(header).unwrap().instance.columns()[0].header, header);
    }
    for header in
        ["TWStart", "tw1", "DUEDATE", "Deliver by", "Öffnungszeiten", "Driver", "Service time zone 1"]
    {
        assert_eq!(with_column(header).unwrap_err().question, Some(Question::IgnoreColumn(header.into())));
    }
    let times = CLEAN.replace("Phone", "When").replace("030 ", "8:00-12:0");
    assert!(read(times).unwrap_err().cause.contains("\"When\" looks like time windows"));
    for header in ["Cases", "No. of pallets", "Order (kg)", "m3", "m³", "Quantité"] {
        let loaded = read(CLEAN.replace("Demand", header)).unwrap();
        assert_eq!(loaded.notes[0], format!("The demands are under \"{header}\"."));
        assert_eq!(contents(loaded), EXPECTED);
    }
}

#[test]
fn demands_are_never_missed_in_silence() {
    for text in ["Name,X,Y,Kegs\nA,0,0,\nB,1,1,3", "Name,X,Y,Demand\nA,0,0,\nB,1,1,"] {
        assert!(read_tour(text).unwrap().notes[0].starts_with("No demands were read"));
    }
    let refusal = read_tour("Name,X,Y,Kegs,Capacity\nA,0,0,,9\nB,1,1,3,").unwrap_err();
    assert!(refusal.cause.contains("no column gives demands"));
}

#[test]
fn a_row_of_totals_is_no_stop_but_a_stop_may_be_called_total() {
    let count =
        |last: &str| read_tour(format!("Name,X,Y\nA,1,2\nB,3,4.5\n{last}")).unwrap().instance.node_count();
    assert_eq!(["Total,4,6.5", "Total:,,", "Total,4,7"].map(count), [2, 2, 3]);
}

#[test]
fn a_road_matrix_makes_coordinates_optional() {
    let (stops, roads) = ("Monday\nName (full);Demand;Depot\nA;2,5;\nB;;yes\n", ",A,B\nA,0,7\nB,9,0\n");
    let Loaded { instance, .. } = read_with_roads(stops, roads, &with_capacity()).unwrap();
    assert_eq!(instance.label(0).to_string(), "B");
    assert_eq!(instance.amount(instance.demand(1)).to_string(), "2.5");
    assert_eq!([instance.distances().length(0, 1), instance.distances().length(1, 0)], [9.0, 7.0]);
    assert!(read(stops).unwrap_err().remedy.contains("road matrix"));
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused() {
    // Copies of one packed entry, because packing this much would be slow.
    let mut part = zip::ZipWriter::new(Cursor::new(Vec::new()));
    part.start_file("part", zip::write::SimpleFileOptions::default()).unwrap();
    part.write_all(&vec![b' '; 1 << 20]).unwrap();
    let mut part = part.finish_into_readable().unwrap();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for copy in 0..=MOST_FILE_BYTES >> 20 {
        archive.raw_copy_file_rename(part.by_index(0).unwrap(), copy.to_string()).unwrap();
    }
    assert!(read(archive.finish().unwrap().into_inner()).unwrap_err().cause.contains("unpacks to more than"));
}
