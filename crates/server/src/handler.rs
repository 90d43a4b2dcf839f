//! Takes one request to its response.

use std::pin::pin;

use http::{Method, Request, StatusCode};
use hyper::body::Incoming;
use tokio::time::Instant;

use crate::activity::Exchange;
use crate::body::BodyError;
use crate::memory::{Gauge, RequestMemory};
use crate::response::Response;
use crate::route::Route;
use crate::{
    Answer, Failure, Outcome, RejectionCause, Rejections, Reviewer, ServerLimits, body, deadline, nesting,
    response, uid,
};

pub(crate) struct Handler<R> {
    reviewer: R,
    pub(crate) limits: ServerLimits,
    pub(crate) rejections: Rejections,
    reviews: Gauge,
    memory: Gauge,
}

/// A request that gets no verdict from the reviewer.
struct Rejection(RejectionCause, Box<Response>);

impl Rejection {
    /// A fault in the request, told in HTTP.
    fn http(cause: RejectionCause, status: StatusCode, message: &str) -> Self {
        Self(cause, Box::new(response::text(status, message)))
    }

    fn malformed(message: &str) -> Self {
        Self::http(RejectionCause::Malformed, StatusCode::BAD_REQUEST, message)
    }

    /// A refusal in an AdmissionResponse, which the API server passes on to its client.
    fn refusal(cause: RejectionCause, route: Route, uid: String, outcome: Outcome) -> Self {
        let answer = Answer { uid, outcome, warnings: Vec::new() };
        Self(cause, Box::new(route.respond(answer)))
    }
}

impl<R: Reviewer> Handler<R> {
    pub(crate) fn new(reviewer: R, limits: ServerLimits) -> Self {
        Self {
            reviewer,
            limits,
            rejections: Rejections::default(),
            reviews: Gauge::default(),
            memory: Gauge::default(),
        }
    }

    pub(crate) async fn handle(&self, request: Request<Incoming>, exchange: Exchange) -> Response {
        let result = self.serve(request, exchange).await;
        result.unwrap_or_else(|Rejection(cause, response)| {
            self.rejections.record(cause);
            *response
        })
    }

    async fn serve(&self, request: Request<Incoming>, exchange: Exchange) -> Result<Response, Rejection> {
        let route = Route::of(request.uri().path()).ok_or_else(|| {
            Rejection::http(
                RejectionCause::Route,
                StatusCode::NOT_FOUND,
                "the paths are /validate and /mutate",
            )
        })?;
        if request.method() != Method::POST {
            return Err(Rejection(RejectionCause::Route, Box::new(response::only("POST"))));
        }
        let time = deadline::time_to_answer(request.uri().query())
            .ok_or_else(|| Rejection::malformed("timeout must be a duration, such as 10s"))?;

        let charge = RequestMemory::new(&self.limits, exchange.memory(), &self.memory);
        let reading = body::read(request.into_body(), self.limits.body_bytes, charge);
        let body_time = time.min(self.limits.body_time);
        let Some(read) = deadline::until(exchange.began() + body_time, pin!(reading)).await else {
            let message = format!("the body did not arrive within {body_time:?}");
            return Err(Rejection::http(RejectionCause::Slow, StatusCode::REQUEST_TIMEOUT, &message));
        };
        let (body, _charge) = read.map_err(|error| self.reject_body(route, error))?;

        let _reviewing = exchange.reviewing();
        let answer = self.review(route, &body, exchange.began() + time).await?;
        Ok(route.respond(answer))
    }

    async fn review(&self, route: Route, body: &[u8], by: Instant) -> Result<Answer, Rejection> {
        let refuse = |cause, outcome| match uid::find(body) {
            Some(uid) => Rejection::refusal(cause, route, uid, outcome),
            None => Rejection::malformed("not an AdmissionReview: it has no request.uid"),
        };
        let Some(_slot) = self.reviews.take(1, self.limits.reviews) else {
            let message = "stint has too many reviews in flight; try again".to_owned();
            return Err(refuse(RejectionCause::Reviews, Outcome::Overloaded(message)));
        };

        let budget = deadline::budget(by.saturating_duration_since(Instant::now()));
        let reviewing = pin!(self.reviewer.review(route.phase, body, budget));
        let (cause, why) = match deadline::until(by, reviewing).await {
            Some(Ok(answer)) => return Ok(answer),
            Some(Err(failure @ Failure::Malformed(_))) => {
                return Err(Rejection::malformed(&failure.to_string()));
            }
            Some(Err(Failure::Internal(why))) => (RejectionCause::Internal, why),
            None => (RejectionCause::Timeout, "the time ran out".to_owned()),
        };
        let message = format!("stint could not decide: {why}");
        Err(refuse(cause, Outcome::Unavailable(message)))
    }

    fn reject_body(&self, route: Route, error: BodyError) -> Rejection {
        const NO_MEMORY: &str = "stint is holding too many large reviews; try again";
        match error {
            BodyError::TooLarge => {
                let message = format!("the body is larger than {} bytes", self.limits.body_bytes);
                Rejection::http(RejectionCause::TooLarge, StatusCode::PAYLOAD_TOO_LARGE, &message)
            }
            BodyError::TooDeep => {
                let message = format!("the body is nested deeper than {}", nesting::DEEPEST);
                Rejection::http(RejectionCause::TooDeep, StatusCode::BAD_REQUEST, &message)
            }
            BodyError::NotAnObject => {
                Rejection::malformed("not an AdmissionReview: the body is not a JSON object")
            }
            BodyError::Broken => Rejection::malformed("the body is incomplete"),
            BodyError::NoMemory { uid: Some(uid) } => {
                let outcome = Outcome::Overloaded(NO_MEMORY.to_owned());
                Rejection::refusal(RejectionCause::Memory, route, uid, outcome)
            }
            BodyError::NoMemory { uid: None } => {
                Rejection::http(RejectionCause::Memory, StatusCode::TOO_MANY_REQUESTS, NO_MEMORY)
            }
        }
    }
}
