//! The curl lines that `make run` prints.

use anyhow::Result;
use serde_json::{Value, json};
use stint_testbed::{Run, repository};

use crate::{Host, example_tenant};

#[tokio::test]
async fn one_review_is_admitted_and_one_refused_however_often_they_are_sent() -> Result<()> {
    let host = Host::start(&example_tenant(), &[]).await?;
    let curl = async |http: &str, review: &str| {
        let curl = Run::new("curl")
            .folder(repository())
            .args(["--silent", "--show-error", "--noproxy", "*", http, "--cacert"])
            .arg(host.ca())
            .arg(format!("https://{}/validate", host.replica.address()))
            .args(["-H", "Content-Type: application/json", "--data-binary"])
            .arg(format!("@examples/reviews/{review}.json"));
        anyhow::Ok(serde_json::from_str::<Value>(&curl.stdout().await?)?["response"].take())
    };
    let refusal = |used| {
        let message = format!(
            "pods \"large\" is forbidden: exceeded quota: acme, \
             requested: requests.cpu=1, used: requests.cpu={used}, limited: requests.cpu=2"
        );
        (json!(403), json!(message))
    };
    let refused = async |http| {
        let mut response = curl(http, "refused").await?;
        assert_eq!(response["allowed"], false);
        anyhow::Ok((response["status"]["code"].take(), response["status"]["message"].take()))
    };

    assert_eq!(refused("--http1.1").await?, refusal("1500m"));
    for http in ["--http1.1", "--http2", "--http2"] {
        assert_eq!(curl(http, "admitted").await?["allowed"], true);
        assert_eq!(refused(http).await?, refusal("1750m"));
    }
    Ok(())
}
