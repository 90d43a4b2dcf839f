//! Reads Prometheus' text format.

/// One scrape of `/metrics`.
#[derive(Clone, Debug)]
pub struct Metrics {
    /// The text as served.
    pub text: String,
}

impl Metrics {
    /// The sum of the samples called `name` that carry all of `labels`; `None` if there are none.
    pub fn sum(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        let value_of = |line: &str| {
            let rest = line.strip_prefix(name)?;
            let (present, value) = match rest.strip_prefix('{') {
                Some(rest) => rest.rsplit_once('}')?,
                None => ("", rest.strip_prefix(' ')?),
            };
            let present = format!(",{present}");
            let carries = |(key, value): &_| present.contains(&format!(",{key}=\"{value}\""));
            let value = value.split_whitespace().next()?.parse::<f64>().ok()?;
            labels.iter().all(carries).then_some(value)
        };
        self.text.lines().filter_map(value_of).reduce(|a, b| a + b)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_the_samples_that_match() {
        let text = "# TYPE calls counter\n\
            calls{kind=\"pods\",verdict=\"yes\"} 3\n\
            calls{kind=\"pods\",verdict=\"no\"} 4\n\
            calls{subkind=\"pods\"} 10\n\
            calls_failed 100\n";
        let metrics = Metrics { text: text.into() };
        assert_eq!(metrics.sum("calls", &[]), Some(17.0));
        assert_eq!(metrics.sum("calls", &[("kind", "pods")]), Some(7.0));
        assert_eq!(metrics.sum("calls", &[("verdict", "no")]), Some(4.0));
        assert_eq!(metrics.sum("calls_failed", &[]), Some(100.0));
        assert_eq!(metrics.sum("calls", &[("kind", "pod")]), None);
    }
}
