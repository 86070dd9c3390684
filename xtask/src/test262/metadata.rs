//! The comment at the top of a test. It is YAML, of which the suite uses only lists of words and one small map.

#[derive(Debug, Default, PartialEq)]
pub struct Metadata<'a> {
    pub flags: Vec<&'a str>,
    pub features: Vec<&'a str>,
    pub includes: Vec<&'a str>,
    pub negative: Option<Negative<'a>>,
}

/// The error that a test has to end with.
#[derive(Debug, PartialEq)]
pub struct Negative<'a> {
    pub phase: &'a str,
    pub error: &'a str,
}

impl<'a> Metadata<'a> {
    pub fn parse(source: &'a str) -> Metadata<'a> {
        let header = source.split_once("/*---").and_then(|rest| rest.1.split_once("---*/")).unwrap_or_default().0;
        let lines: Vec<&str> = header.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
        let indent = |line: &str| line.len() - line.trim_start().len();
        let margin = lines.first().map_or(0, |line| indent(line));
        let words = |key: &str| -> Vec<&'a str> {
            let mut rest = lines.iter().skip_while(|line| indent(line) > margin || !line.trim_start().starts_with(key));
            let first = rest.next().map(|line| &line.trim_start()[key.len()..]);
            let continued = rest.take_while(|line| indent(line) > margin || line.trim_start().starts_with('-'));
            let values = first.into_iter().chain(continued.copied()).filter_map(|line| line.split('#').next());
            values.flat_map(|line| line.split([' ', ',', '[', ']'])).filter(|word| !matches!(*word, "" | "-")).collect()
        };
        let negative = words("negative:");
        let field = |key| negative.iter().skip_while(|word| **word != key).nth(1).copied();
        Metadata {
            flags: words("flags:"),
            features: words("features:"),
            includes: words("includes:"),
            negative: field("phase:").zip(field("type:")).map(|(phase, error)| Negative { phase, error }),
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }
}

#[test]
fn reads_both_styles_of_list() {
    let source = "/*---\ninfo: |\n  flags: [no]\nflags: [module, async]\nfeatures:\n  - a\n  - b.c\n\
                  negative:\n  phase: parse\n  type: SyntaxError\n---*/";
    let negative = Some(Negative { phase: "parse", error: "SyntaxError" });
    let expected = Metadata { flags: vec!["module", "async"], features: vec!["a", "b.c"], includes: vec![], negative };
    assert_eq!(Metadata::parse(source), expected);
}
