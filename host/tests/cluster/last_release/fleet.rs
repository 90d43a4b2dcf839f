//! Replicas of any release behind one address, which come and go as a Deployment's pods do.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use stint_testbed::{Balancer, Certificates, ControlPlane, Replica, Run};

pub(super) struct Fleet {
    /// The oldest first.
    pub(super) replicas: Vec<Replica>,
    pub(super) certificates: Certificates,
    balancer: Balancer,
    kubeconfig: PathBuf,
}

impl Fleet {
    /// Installs the manifests of `binary`, and starts one replica of it.
    pub(super) async fn start(plane: &ControlPlane, binary: &Path, args: &[&str]) -> Result<Self> {
        let mut fleet = Self {
            replicas: Vec::new(),
            certificates: Certificates::generate()?,
            balancer: Balancer::start([]).await?,
            kubeconfig: plane.kubeconfig().into(),
        };
        fleet.install(plane, binary).await?;
        fleet.add(binary, args).await?;
        Ok(fleet)
    }

    /// Applies the CRDs and the webhook configuration of `binary`.
    pub(super) async fn install(&self, plane: &ControlPlane, binary: &Path) -> Result<()> {
        let manifests = Run::new(binary).args(["manifests", "--url", &self.balancer.url(), "--ca-file"]);
        plane.apply_manifests(manifests.arg(self.certificates.ca()).stdout().await?).await
    }

    /// Starts a replica, and sends it connections once it is ready.
    pub(super) async fn add(&mut self, binary: &Path, args: &[&str]) -> Result<()> {
        let files = [
            ("--tls-cert", self.certificates.cert()),
            ("--tls-key", self.certificates.key()),
            ("--kubeconfig", self.kubeconfig.clone()),
        ];
        let files = files.map(|(flag, file)| format!("{flag}={}", file.display()));
        let args = files.iter().map(String::as_str).chain(args.iter().copied());
        self.replicas.push(Replica::start(binary, args).await?);
        self.balancer.set_backends(self.replicas.iter().map(Replica::address));
        Ok(())
    }

    /// Shuts down the replica at `index`.
    pub(super) async fn retire(&mut self, index: usize) -> Result<()> {
        let mut replica = self.replicas.remove(index);
        self.balancer.set_backends(self.replicas.iter().map(Replica::address));
        replica.terminate()?;
        let status = replica.exited().await?;
        ensure!(status.success(), "a replica ended with {status}");
        Ok(())
    }

    /// Has the next calls reach every replica. The API server's idle connections may be enough for all of them, and
    /// may all lead to one.
    pub(super) async fn spread_calls(&self) -> Result<()> {
        self.balancer.hang_up().await
    }

    /// One reading of a metric from each replica. An absent one reads 0.
    pub(super) async fn read(&self, metric: &str, labels: &[(&str, &str)]) -> Result<Vec<f64>> {
        let mut readings = Vec::new();
        for replica in &self.replicas {
            readings.push(replica.metrics().await?.sum(metric, labels).unwrap_or_default());
        }
        Ok(readings)
    }
}
