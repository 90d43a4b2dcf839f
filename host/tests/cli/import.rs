use anyhow::Result;

use crate::stint;

const OPENSHIFT: &str = r#"{"apiVersion": "v1", "kind": "List", "items": [{
    "apiVersion": "quota.openshift.io/v1",
    "kind": "ClusterResourceQuota",
    "metadata": {"name": "imported"},
    "spec": {
        "selector": {"labels": {"matchLabels": {"tenant": "shop"}}, "annotations": null},
        "quota": {"hard": {"pods": "3"}}
    }
}]}"#;

#[tokio::test]
async fn an_imported_quota_warns_on_trial_and_refuses_in_earnest() -> Result<()> {
    for (flag, code, line) in [("--enforcement Warn", 0, "warning: "), ("", 1, "is forbidden: ")] {
        let quota = stint(&format!("import -f - {flag}")).stdin(OPENSHIFT).stdout().await?;
        let check = stint("check --state examples/shop/state.yaml --state - -f examples/shop/app.yaml");
        let output = check.stdin(quota).output().await?;
        assert_eq!(output.status.code(), Some(code), "{}", output.stderr);
        assert!(output.stdout.contains(&format!("{line}exceeded quota: imported")), "{}", output.stdout);
    }
    Ok(())
}

#[tokio::test]
async fn a_loss_exits_with_1_and_the_rest_is_printed() -> Result<()> {
    let input = OPENSHIFT.replace(r#""pods": "3""#, r#""pods": "3", "limits.example.com/gpu": 1"#);
    let output = stint("import -f -").stdin(input).output().await?;
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stdout.contains("pods: \"3\"") && !output.stdout.contains("gpu"), "{}", output.stdout);
    let note = "not converted: <stdin>:7: ClusterResourceQuota imported: the limit on limits.example.com/gpu";
    assert!(output.stderr.starts_with(note), "{}", output.stderr);
    Ok(())
}

#[tokio::test]
async fn input_without_a_quota_exits_with_2() -> Result<()> {
    let output = stint("import -f examples/shop").output().await?;
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), ""));
    assert!(output.stderr.contains("found no quota of OpenShift"), "{}", output.stderr);
    Ok(())
}
