//! Updates that change what an object costs.

use anyhow::Result;
use serde_json::{Value, json};
use stint_testbed::Cluster;

use crate::support::{Tenant, enforce, forbidden, key, object, quota, requesting, wait_used};

pub(crate) async fn a_resize_is_checked(cluster: &Cluster) -> Result<()> {
    let tenant =
        Tenant::new(cluster, "resize", 1, json!({"requests.cpu": 2, "requests.memory": "4Gi"})).await?;
    let pod = cluster.create(&requesting(tenant.pod(0), json!({"cpu": "1", "memory": "1Gi"}))).await?;
    let resize = async |requests: Value| {
        let mut containers = pod["spec"]["containers"].clone();
        containers[0]["resources"]["requests"] = requests;
        let patch = json!({"spec": {"containers": containers}});
        cluster.patch_subresource("Pod", &key(&pod), "resize", &patch).await
    };

    assert_eq!(
        forbidden(resize(json!({"cpu": "2500m", "memory": "1Gi"})).await)?,
        "pods \"pod-0\" is forbidden: exceeded quota: resize, \
         requested: requests.cpu=1500m, used: requests.cpu=1, limited: requests.cpu=2"
    );
    resize(json!({"cpu": "2", "memory": "1Gi"})).await?;
    tenant.wait_used(json!({"requests.cpu": "2", "requests.memory": "1Gi"})).await?;

    // Over the limit, it may shrink, and grow where there is room.
    tenant.limit(json!({"requests.cpu": 1, "requests.memory": "4Gi"})).await?;
    cluster.patch("Pod", &key(&pod), &json!({"metadata": {"labels": {"touched": "yes"}}})).await?;
    resize(json!({"cpu": "1500m", "memory": "2Gi"})).await?;
    tenant.wait_used(json!({"requests.cpu": "1500m", "requests.memory": "2Gi"})).await?;
    let message = forbidden(resize(json!({"cpu": "1501m", "memory": "2Gi"})).await)?;
    assert!(message.contains("requested: requests.cpu=1m,"), "{message}");
    Ok(())
}

pub(crate) async fn entering_a_scope_is_checked(cluster: &Cluster) -> Result<()> {
    let tenant = Tenant::unlimited(cluster, "deadline", 2).await?;
    let mut quota = quota("deadline", "deadline", json!({"pods": 1}));
    quota["spec"]["scopes"] = json!(["Terminating"]);
    enforce(cluster, &quota).await?;
    let set_deadline = async |index, seconds: u32| {
        let patch = json!({"spec": {"activeDeadlineSeconds": seconds}});
        cluster.patch("Pod", &key(&tenant.pod(index)), &patch).await
    };
    cluster.create(&tenant.pod(0)).await?;
    cluster.create(&tenant.pod(1)).await?;

    set_deadline(0, 600).await?;
    assert!(forbidden(set_deadline(1, 600).await)?.contains("exceeded quota: deadline, requested: pods=1,"));
    set_deadline(0, 300).await?;
    wait_used(cluster, "deadline", json!({"pods": "1"})).await.map(drop)
}

pub(crate) async fn a_change_of_service_type_is_checked(cluster: &Cluster) -> Result<()> {
    let hard = json!({"services.loadbalancers": 0, "services.nodeports": 2});
    let tenant = Tenant::new(cluster, "expose", 2, hard).await?;
    let ports = json!([{"name": "http", "port": 80}, {"name": "https", "port": 443}]);
    for namespace in &tenant.namespaces {
        cluster.create(&object("v1", "Service", namespace, "web", json!({"ports": ports}))).await?;
    }
    let change = async |key, spec: Value| cluster.patch("Service", key, &json!({"spec": spec})).await;

    let message = forbidden(change("expose-0/web", json!({"type": "LoadBalancer"})).await)?;
    assert!(message.contains("requested: services.loadbalancers=1,"), "{message}");
    change("expose-0/web", json!({"type": "NodePort"})).await?;
    let message = forbidden(change("expose-1/web", json!({"type": "NodePort"})).await)?;
    assert!(message.contains("requested: services.nodeports=2, used: services.nodeports=2,"), "{message}");

    tenant.limit(json!({"services.nodeports": 1})).await?;
    change("expose-0/web", json!({"selector": {"app": "web"}})).await?;
    change("expose-0/web", json!({"type": "ClusterIP"})).await?;
    tenant.wait_used(json!({"services.nodeports": "0"})).await.map(drop)
}

pub(crate) async fn a_volume_that_grows_is_checked(cluster: &Cluster) -> Result<()> {
    let tenant = Tenant::new(cluster, "grow", 1, json!({"requests.storage": "10Gi"})).await?;
    let class = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": "elastic"},
        "provisioner": "example.com/disk",
        "allowVolumeExpansion": true,
    });
    cluster.create(&class).await?;
    let size = |size| json!({"requests": {"storage": size}});
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "storageClassName": "elastic", "resources": size("4Gi")});
    cluster.create(&object("v1", "PersistentVolumeClaim", "grow-0", "data", spec)).await?;
    let bound = json!({"status": {"phase": "Bound", "capacity": {"storage": "4Gi"}}});
    cluster.patch_subresource("PersistentVolumeClaim", "grow-0/data", "status", &bound).await?;
    let grow = async |to| {
        cluster.patch("PersistentVolumeClaim", "grow-0/data", &json!({"spec": {"resources": size(to)}})).await
    };

    assert_eq!(
        forbidden(grow("11Gi").await)?,
        "persistentvolumeclaims \"data\" is forbidden: exceeded quota: grow, \
         requested: requests.storage=7Gi, used: requests.storage=4Gi, limited: requests.storage=10Gi"
    );
    grow("10Gi").await?;
    tenant.wait_used(json!({"requests.storage": "10Gi"})).await.map(drop)
}
