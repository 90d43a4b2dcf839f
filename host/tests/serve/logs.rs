//! Objects hold secrets, so no part of one beyond its name may reach the log.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{ADMITTED, Host, REFUSED, example_tenant};

const SECRET: &str = "hunter2";

#[tokio::test]
async fn the_most_talkative_log_quotes_no_object() -> Result<()> {
    let mut host = Host::new(&example_tenant(), &["--log-format=json".into()])?;
    host.replica.env("RUST_LOG", "trace,cranelift=off,regalloc2=off,wasmtime=off");
    host.replica.restart().await?;
    let with = |review: &str, pointer: &str, value: Value| {
        let mut review: Value = serde_json::from_str(review).unwrap();
        let request = &mut review["request"];
        request["object"]["metadata"]["annotations"] = json!({"password": SECRET});
        request["object"]["spec"]["containers"][0]["env"] = json!([{"name": "PASSWORD", "value": SECRET}]);
        *request.pointer_mut(pointer).unwrap() = value;
        review.to_string()
    };

    assert_eq!(host.validate(with(ADMITTED, "/dryRun", json!(false))).await?["allowed"], true);
    assert_eq!(host.validate(with(REFUSED, "/dryRun", json!(false))).await?["allowed"], false);
    // The caller is told what could not be read, and the log is not.
    let cpu = "/object/spec/containers/0/resources/requests/cpu";
    let response = host.validate(with(ADMITTED, cpu, json!(SECRET))).await?;
    assert!(response["status"]["message"].to_string().contains(SECRET), "{response}");
    let whole = with(ADMITTED, "/dryRun", json!(false));
    for malformed in [&with(ADMITTED, "/dryRun", json!(SECRET)), &whole[..whole.len() - 9], SECRET] {
        let error = host.validate(malformed).await.unwrap_err();
        assert!(error.to_string().contains("400 Bad Request"), "{error}");
    }

    host.replica.terminate()?;
    host.replica.exited().await?;
    let log = host.replica.log();
    assert!(log.contains("acme-dev/large") && log.contains("malformed"), "{log}");
    assert!(!log.contains(SECRET), "{log}");
    for line in log.lines() {
        assert!(serde_json::from_str::<Value>(line)?["level"].is_string(), "{line}");
    }
    Ok(())
}
