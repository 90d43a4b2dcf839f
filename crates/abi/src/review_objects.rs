//! The objects in a review, for a host that has them measured.

use std::borrow::Cow;

use serde::Deserialize;
use stint_json::{JsonError, Raw, as_text, from_json};
use stint_types::{Resource, Text};

use crate::{Costs, MeasureContext, Policy, PolicyError};

/// The JSON of what a review writes, and of what that replaces.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct ReviewObjects<'a> {
    pub operation: Text,
    /// Whether these are Scales, which say nothing of what their parent costs.
    pub is_scale: bool,
    /// Whether `new` is a Binding, which says as little of its pod.
    pub is_binding: bool,
    /// `null` for a delete.
    pub new: Cow<'a, str>,
    pub old: Option<Cow<'a, str>>,
}

impl<'a> ReviewObjects<'a> {
    /// Finds the objects in an `AdmissionReview`.
    pub fn of(review: &'a [u8]) -> Result<Self, JsonError> {
        #[derive(Deserialize)]
        struct Review<'a> {
            #[serde(borrow)]
            request: Request<'a>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Request<'a> {
            operation: Text,
            resource: Option<GroupResource>,
            sub_resource: Option<Text>,
            #[serde(borrow)]
            object: Option<Raw<&'a str>>,
            #[serde(borrow)]
            old_object: Option<Raw<&'a str>>,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct GroupResource {
            group: Text,
            resource: Text,
        }

        let Request { operation, resource, sub_resource, object, old_object } =
            from_json::<Review>(as_text(review)?)?.request;
        let [new, old] = [object, old_object].map(|object| object.map(|Raw(json)| json.into()));
        let GroupResource { group, resource } = resource.unwrap_or_default();
        let resource = Resource::new(&group, &resource);
        Ok(Self {
            operation,
            is_binding: resource == Resource::BINDINGS || sub_resource.as_deref() == Some("binding"),
            is_scale: sub_resource.is_some_and(|it| it == "scale"),
            new: new.unwrap_or("null".into()),
            old,
        })
    }

    /// The [costs](crate::Facts::costs) of the objects, which are of `resource`.
    pub fn costs(
        &self,
        policy: &dyn Policy,
        resource: &Resource,
        context: &MeasureContext,
    ) -> Result<Costs, PolicyError> {
        if self.is_scale {
            return Err(PolicyError::Failed(
                "this host cannot read the object that a write to /scale changes".into(),
            ));
        }
        if self.is_binding {
            return Err(PolicyError::Failed("this host cannot read the pod that a Binding changes".into()));
        }
        let cost = |json: &str| {
            Ok(policy.measure(resource, json.as_bytes(), context)?.footprint.full_cost().clone())
        };
        let old = match self.old.as_deref().map(cost) {
            Some(Err(PolicyError::Unreadable(_))) => None,
            old => old.transpose()?,
        };
        Ok(Costs { new: cost(&self.new)?, old })
    }
}
