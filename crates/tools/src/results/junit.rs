//! JUnit XML, which most CI servers show.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use temperament_compiler::{Diagnostic, Sources};
use temperament_runtime::text::harmless;

use super::Tested;
use crate::script::{fault, place};

type Xml = Writer<Vec<u8>>;

/// A suite for each file. Each error in the files is a case too, so that a program whose tests
/// could not be run doesn't look like one that has none.
pub fn junit(
    tests: &[Tested<'_>],
    errors: &[Diagnostic],
    sources: &Sources,
) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let path = |file| legal(&sources[file].path.display().to_string());
    totals(&mut xml, ("testsuites", "temperament"), tests, errors.len(), |xml| {
        for tests in tests.chunk_by(|a, b| a.script.span.file == b.script.span.file) {
            let path = path(tests[0].script.span.file);
            totals(xml, ("testsuite", &path), tests, 0, |xml| {
                tests.iter().try_for_each(|tested| case(xml, tested, &path, sources))
            })?;
        }
        for errors in errors.chunk_by(|a, b| a.span.file == b.span.file) {
            let path = path(errors[0].span.file);
            totals(xml, ("testsuite", &path), &[], errors.len(), |xml| {
                errors.iter().try_for_each(|found| error(xml, found, &path, sources))
            })?;
        }
        Ok(())
    })?;
    Ok([xml.into_inner(), b"\n".into()].concat())
}

fn totals(
    xml: &mut Xml,
    (tag, name): (&str, &str),
    tests: &[Tested<'_>],
    errors: usize,
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let failures = tests.iter().filter(|tested| !tested.report.passed()).count();
    let seconds = tests.iter().fold(0.0, |sum, tested| sum + tested.seconds);
    xml.create_element(tag)
        .with_attribute(("name", name))
        .with_attribute(("tests", &*(tests.len() + errors).to_string()))
        .with_attribute(("failures", &*failures.to_string()))
        .with_attribute(("errors", &*errors.to_string()))
        .with_attribute(("time", &*format!("{seconds:.3}")))
        .write_inner_content(content)
        .map(drop)
}

fn case(xml: &mut Xml, tested: &Tested<'_>, path: &str, sources: &Sources) -> io::Result<()> {
    let causes = tested.causes();
    let mut account = Vec::new();
    for cause in &causes {
        account.push(format!("{}: {}", place(sources, cause.span), cause.message));
        account.push(format!("  {}", sources.one_line(cause.span)));
    }
    if let Some(outcome) = &tested.report.failure {
        let values = outcome.values(sources).into_iter();
        account.extend(values.map(|(text, value)| format!("  {text} is {value}")));
        account
            .extend(outcome.failure.iter().flat_map(|it| &it.explanation).map(ToString::to_string));
    }
    account.extend(tested.stops());
    let mut output: Vec<_> = tested.report.faults.iter().map(fault).collect();
    for line in tested.lines(sources) {
        output.push(format!("{}: {}", line.text, line.verdict));
        output.extend(line.details.iter().map(|detail| format!("  {detail}")));
    }
    xml.create_element("testcase")
        .with_attribute(("name", &*legal(&tested.script.name)))
        .with_attribute(("classname", path))
        .with_attribute(("file", path))
        .with_attribute(("line", &*sources.position(tested.script.span).line.to_string()))
        .with_attribute(("time", &*format!("{:.3}", tested.seconds)))
        .write_inner_content(|xml| {
            if let Some(cause) = causes.first() {
                xml.create_element("failure")
                    .with_attribute(("message", &*legal(&cause.message)))
                    .write_text_content(BytesText::new(&lines(&account)))?;
            }
            if !output.is_empty() {
                xml.create_element("system-out")
                    .write_text_content(BytesText::new(&lines(&output)))?;
            }
            Ok(())
        })
        .map(drop)
}

fn error(xml: &mut Xml, found: &Diagnostic, path: &str, sources: &Sources) -> io::Result<()> {
    xml.create_element("testcase")
        .with_attribute(("name", &*legal(&place(sources, found.span))))
        .with_attribute(("classname", path))
        .write_inner_content(|xml| {
            let message = legal(&found.message);
            xml.create_element("error")
                .with_attribute(("message", &*message))
                .write_empty()
                .map(drop)
        })
        .map(drop)
}

fn lines(texts: &[String]) -> String {
    texts.iter().flat_map(|text| text.lines()).map(legal).collect::<Vec<_>>().join("\n")
}

/// XML has no way to write control characters, or these two.
fn legal(text: &str) -> String {
    harmless(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
