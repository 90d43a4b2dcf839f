//! The webhook configurations.
//!
//! A call costs every write that it is on, and fails that write while stint is down. So only kinds
//! that a quota or a pool concerns are sent, and of updates only those that could change a cost or
//! a claim. Creates have webhooks of their own, because a CEL condition is itself not free.

use serde_json::{Value, json};
use stint_api::{Enforcement, GROUP_RANGES, Resource, Selector, Spec, UID_RANGE, Uid};

use super::Needs;

pub(super) const ANCHOR: &str = "stint";
pub(super) const DERIVED: &str = "stint-rules";
pub(super) const PROBE_LABEL: &str = "stint.dev/probe";

const API_VERSION: &str = "admissionregistration.k8s.io/v1";
const NAME_LABEL: &str = "kubernetes.io/metadata.name";
const CREATE: &[&str] = &["CREATE"];
const UPDATE: &[&str] = &["UPDATE"];
const BOTH: &[&str] = &["CREATE", "UPDATE"];
const NAMESPACE_PATHS: &[&str] = &["namespaces", "namespaces/status", "namespaces/finalize"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Validating,
    Mutating,
}

impl Side {
    fn kind(self) -> &'static str {
        if self == Self::Validating {
            "ValidatingWebhookConfiguration"
        } else {
            "MutatingWebhookConfiguration"
        }
    }

    pub(super) fn path(self) -> String {
        format!("/apis/{API_VERSION}/{}s", self.kind().to_lowercase())
    }
}

/// The namespaces whose writes are never sent to stint, so that a cluster can run, and stint can
/// start, while stint is down.
pub(crate) fn exempt_namespaces(own: &str) -> Vec<String> {
    let mut exempt = stint_api::EXEMPT_NAMESPACES.map(str::to_owned).to_vec();
    exempt.extend(Some(own.to_owned()).filter(|own| !exempt.contains(own)));
    exempt
}

/// The configuration that checks specs, and from which a running stint derives its other rules.
/// `url` is where stint is served, and `ca_bundle` is in base64.
pub fn anchor(url: &str, ca_bundle: &str, namespace: &str) -> Value {
    let kinds = Spec::RESOURCES.each_ref().map(Resource::plural).map(str::to_owned);
    let exempt = json!({ "key": NAME_LABEL, "operator": "NotIn", "values": exempt_namespaces(namespace) });
    json!({
        "apiVersion": API_VERSION,
        "kind": Side::Validating.kind(),
        "metadata": { "name": ANCHOR, "labels": { "app.kubernetes.io/name": "stint" } },
        "webhooks": [{
            "name": "specs.stint.dev",
            "clientConfig": { "url": format!("{}/validate", url.trim_end_matches('/')), "caBundle": ca_bundle },
            "rules": [rule(BOTH, "stint.dev", &kinds, "Cluster")],
            "namespaceSelector": { "matchExpressions": [exempt] },
            "matchConditions": [{ "name": "new-spec", "expression": format!("oldObject == null || {}", changes(&["?spec"])) }],
            "failurePolicy": "Fail",
            "sideEffects": "NoneOnDryRun",
            "timeoutSeconds": 10,
            "admissionReviewVersions": ["v1"],
        }],
    })
}

/// The configuration of one side, and a digest of it. `current` is the one that exists now.
pub(super) fn derive(side: Side, anchor: &Value, current: Option<&Value>, needs: &Needs) -> (Value, String) {
    let template =
        Template::new(side, &anchor["webhooks"][0], current.map(|current| &current["webhooks"][0]));
    let mut webhooks =
        if side == Side::Validating { validating(&template, needs) } else { mutating(&template, needs) };
    let owner = json!({ "apiVersion": API_VERSION, "kind": Side::Validating.kind(), "name": ANCHOR, "uid": anchor["metadata"]["uid"] });
    let digest = Uid::of(&json!([webhooks, owner]).to_string()).to_string();

    let mut probe = template.webhook("probe", vec![rule(CREATE, "stint.dev", &["ledgers"], "Cluster")], None);
    probe["objectSelector"] = json!({ "matchLabels": { PROBE_LABEL: digest } });
    webhooks.push(probe);
    let metadata = json!({ "name": DERIVED, "labels": { "app.kubernetes.io/name": "stint" }, "ownerReferences": [owner] });
    (
        json!({ "apiVersion": API_VERSION, "kind": side.kind(), "metadata": metadata, "webhooks": webhooks }),
        digest,
    )
}

fn validating(template: &Template, needs: &Needs) -> Vec<Value> {
    let counts = |resource| needs.counted.contains(&resource);
    let has_blocks = !needs.blocks.is_empty();
    let pooled_services = needs.node_ports || needs.addresses;

    let mut created = needs.counted.clone();
    created.insert(Resource::ADDRESS_CLAIMS);
    created.extend((has_blocks || needs.host_ports).then_some(Resource::PODS));
    created.extend(pooled_services.then_some(Resource::SERVICES));
    let mut always: Vec<_> =
        created.iter().map(|it| rule(CREATE, it.group(), &[it.plural()], "Namespaced")).collect();
    always.extend(counts(Resource::PODS).then(|| core(UPDATE, &["pods/resize"])));
    always.extend(has_blocks.then(|| core(UPDATE, &["pods/ephemeralcontainers"])));

    let updates = |name, rule, fields: &[&str]| template.webhook(name, vec![rule], Some(changes(fields)));
    let mut webhooks = vec![
        template.webhook("validate", always, None),
        updates("addressclaims", rule(UPDATE, "stint.dev", &["addressclaims"], "Namespaced"), &["?spec"]),
    ];
    if counts(Resource::PODS) {
        // Outside a resize, a pod's cost can change only by its entering the Terminating scope.
        webhooks.push(updates("pods", core(UPDATE, &["pods"]), &["spec.?activeDeadlineSeconds.hasValue()"]));
    }
    if counts(Resource::VOLUME_CLAIMS) {
        let class = annotation("volume.beta.kubernetes.io/storage-class");
        let fields = ["spec.?resources", "spec.?storageClassName", "spec.?volumeAttributesClassName", &class];
        webhooks.push(updates("persistentvolumeclaims", core(UPDATE, &["persistentvolumeclaims"]), &fields));
    }
    if needs.addresses {
        let fields = ["?spec", "metadata.?annotations", "?status.?loadBalancer.?ingress"];
        webhooks.push(updates("services", core(UPDATE, &["services", "services/status"]), &fields));
    } else if pooled_services || counts(Resource::SERVICES) {
        webhooks.push(updates("services", core(UPDATE, &["services"]), &["?spec"]));
    }
    if has_blocks {
        let [uids, groups] = [UID_RANGE, GROUP_RANGES].map(annotation);
        let set = format!("object.{uids}.hasValue() || object.{groups}.hasValue()");
        let condition = format!("oldObject == null ? ({set}) : ({})", changes(&[&uids, &groups]));
        webhooks.push(template.for_namespaces("namespaces", &Selector::default(), condition));
    }
    webhooks
}

fn mutating(template: &Template, needs: &Needs) -> Vec<Value> {
    let claims = rule(BOTH, "stint.dev", &["addressclaims"], "Namespaced");
    let blank = "object.?spec.?address.orValue('') == ''".to_owned();
    let mut webhooks = vec![template.webhook("addressclaims", vec![claims], Some(blank))];

    let mut reasons = Vec::new();
    reasons.extend(
        needs.node_ports.then(|| "object.spec.?type.orValue('') in ['NodePort', 'LoadBalancer']".to_owned()),
    );
    reasons.extend(
        needs.addresses.then(|| format!("object.{}.hasValue()", annotation("stint.dev/address-pool"))),
    );
    if !reasons.is_empty() {
        let changed = changes(&["?spec", &annotation("stint.dev/address-pool")]);
        let condition = format!("({}) && (oldObject == null || {changed})", reasons.join(" || "));
        webhooks.push(template.webhook("services", vec![core(BOTH, &["services"])], Some(condition)));
    }
    for (index, (selector, enforcement)) in needs.blocks.iter().enumerate() {
        let [uids, groups] = [UID_RANGE, GROUP_RANGES].map(annotation);
        let lacking = format!("!object.{uids}.hasValue() && !object.metadata.?deletionTimestamp.hasValue()");
        let condition = format!("oldObject == null || {lacking} || {}", changes(&[&uids, &groups]));
        webhooks.push(template.for_namespaces(&format!("namespaces-{index}"), selector, condition));
        if *enforcement == Enforcement::Deny {
            let rules = vec![core(CREATE, &["pods"]), core(UPDATE, &["pods/ephemeralcontainers"])];
            let mut pods = template.webhook(&format!("pods-{index}"), rules, None);
            pods["namespaceSelector"] = narrowed(&template.base["namespaceSelector"], selector);
            webhooks.push(pods);
        }
    }
    webhooks
}

/// What every derived webhook of one side takes from the anchor's.
struct Template {
    base: Value,
}

impl Template {
    fn new(side: Side, anchor: &Value, current: Option<&Value>) -> Self {
        let mut client = anchor["clientConfig"].clone();
        // An upgrade may blank the anchor's bundle for a moment.
        if let (None | Some(""), Some(current)) = (client["caBundle"].as_str(), current) {
            client["caBundle"] = current["clientConfig"]["caBundle"].clone();
        }
        let mut base = json!({
            "namespaceSelector": anchor["namespaceSelector"],
            "timeoutSeconds": anchor["timeoutSeconds"],
            "failurePolicy": "Fail",
            "sideEffects": "NoneOnDryRun",
            "admissionReviewVersions": ["v1"],
        });
        if side == Side::Mutating {
            // Another webhook may add a port or a container afterwards.
            base["reinvocationPolicy"] = json!("IfNeeded");
            for pointer in ["/url", "/service/path"] {
                if let Some(Value::String(place)) = client.pointer_mut(pointer) {
                    *place = format!("{}/mutate", place.trim_end_matches("/validate"));
                }
            }
        }
        base["clientConfig"] = client;
        Self { base }
    }

    fn webhook(&self, name: &str, rules: Vec<Value>, condition: Option<String>) -> Value {
        let mut webhook = self.base.clone();
        webhook["name"] = json!(format!("{name}.stint.dev"));
        webhook["rules"] = json!(rules);
        if let Some(expression) = condition {
            webhook["matchConditions"] = json!([{ "name": "concerns-stint", "expression": expression }]);
        }
        webhook
    }

    /// A namespace selector sees only a Namespace's new labels, so it would miss the update that
    /// removes one. An object selector sees the old ones too.
    fn for_namespaces(&self, name: &str, tenant: &Selector, condition: String) -> Value {
        let mut webhook =
            self.webhook(name, vec![rule(BOTH, "", NAMESPACE_PATHS, "Cluster")], Some(condition));
        webhook["objectSelector"] = narrowed(&webhook["namespaceSelector"].take(), tenant);
        webhook
    }
}

/// A label selector that also has the tests of `tenant`.
fn narrowed(selector: &Value, tenant: &Selector) -> Value {
    let mut tests = selector["matchExpressions"].as_array().cloned().unwrap_or_default();
    tests.extend(
        tenant
            .labels()
            .iter()
            .map(|(key, operator, values)| json!({ "key": key, "operator": operator, "values": values })),
    );
    json!({ "matchLabels": selector["matchLabels"], "matchExpressions": tests })
}

fn rule(operations: &[&str], group: &str, resources: &[impl serde::Serialize], scope: &str) -> Value {
    json!({ "operations": operations, "apiGroups": [group], "apiVersions": ["*"], "resources": resources, "scope": scope })
}

fn core(operations: &[&str], resources: &[&str]) -> Value {
    rule(operations, "", resources, "Namespaced")
}

/// CEL for an annotation that may be absent, to follow `object.`.
fn annotation(key: &str) -> String {
    format!("metadata.?annotations[?'{key}']")
}

/// CEL for whether an update changes any of `fields`.
fn changes(fields: &[&str]) -> String {
    fields.iter().map(|field| format!("object.{field} != oldObject.{field}")).collect::<Vec<_>>().join(" || ")
}
