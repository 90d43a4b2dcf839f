//! Would these manifests be admitted? Workloads, API defaults and the report.
