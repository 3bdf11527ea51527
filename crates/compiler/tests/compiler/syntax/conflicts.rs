use super::FILE;
use temperament_compiler::format::format;

#[test]
fn a_merge_conflict_is_one_error_without_a_fix() {
    let whole = "<<<<<<< HEAD\nconst a = 1;\n=======\nconst a = 2\n>>>>>>> topic\n";
    let three_way = whole.replace("=======", "||||||| base\nconst a = 0\n=======");
    for (text, marker) in [
        (whole, "<<<<<<<"),
        (&three_way, "<<<<<<<"),
        (&whole.repeat(2).replace('\n', "\r\n"), "<<<<<<<"),
        ("archetype A {\n  let a = 1\n  =======\n  let a = 2\n}", "======="),
        ("const a = 2\n>>>>>>> topic", ">>>>>>>"),
    ] {
        let errors = format(FILE, text).unwrap_err();
        let [error] = &errors[..] else { panic!("{errors:?}") };
        assert!(error.message.contains("merge conflict") && error.fix.is_empty());
        assert_eq!(error.span.range().start, text.find(marker).unwrap());
    }
    assert!(format(FILE, "// =======\n// <<<<<<< in a comment\n").is_ok());
}
