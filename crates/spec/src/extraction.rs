//! What a quota needs read from objects, beside their usual cost.

use serde::{Deserialize, Serialize};
use stint_abi::{Extractor, Memo, PolicyError, Selector, Uid};
use stint_json::from_json;
use stint_k8s::{Meter, Object};
use stint_types::{Key, Pairs, Resource, Text};

use crate::lending::QUEUE_TAG;

/// One [`Property`] to read from the objects of one resource. A host keeps it as an [`Extractor`], in
/// which the property is a memo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extraction {
    /// It differs for each `property`.
    pub id: Text,
    /// The objects that it is read from.
    pub resource: Resource,
    /// What is read.
    pub property: Property,
}

/// What an [`Extraction`] reads. Each adds a tag to the object's cost, which is named for the extraction's id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Property {
    /// The tag has a value if the object's labels pass.
    Labels(Selector),
    /// The tag has a value if the object may run on a node with these labels.
    Placement(Pairs),
    /// Adds the metered amount to the cost. If there is no amount, the tag's value says why.
    Meter(Meter),
    /// Adds amounts for the extended resources of these DeviceClasses to the cost.
    Devices(Pairs),
    /// Has the queue shown the pods that do not wait. The tag has a value if the pod is a borrower.
    Queue,
}

impl Property {
    /// The id of its extraction.
    pub fn id(&self) -> Text {
        let digest = || Uid::digest(Memo::of(self).as_bytes()).to_string();
        match self {
            Self::Queue => QUEUE_TAG.into(),
            Self::Meter(_) => Key::of_meter(&digest()).as_str().into(),
            _ => digest().into(),
        }
    }
}

impl Extraction {
    /// The extraction of `property` from objects of `resource`.
    pub fn new(resource: Resource, property: Property) -> Self {
        Self { id: property.id(), resource, property }
    }

    /// The extraction that `extractor` was made from.
    pub fn of(extractor: &Extractor) -> Result<Self, PolicyError> {
        Ok(Self {
            id: extractor.id.clone(),
            resource: extractor.resource.clone(),
            property: extractor.memo.read()?,
        })
    }

    /// What a host keeps of it.
    pub fn extractor(&self) -> Extractor {
        Extractor { id: self.id.clone(), resource: self.resource.clone(), memo: Memo::of(&self.property) }
    }
}

/// The entry of [`Platform::device_classes`](stint_abi::Platform::device_classes) for the JSON of a DeviceClass, if it has one.
pub fn device_class(json: &str) -> Option<(Text, Text)> {
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Spec {
        extended_resource_name: Option<Text>,
    }
    let Object::<Spec, serde::de::IgnoredAny> { metadata, spec, .. } = from_json(json).ok()?;
    Some((metadata.name, spec.extended_resource_name?))
}
