//! Carries messages between the client and the service.
//!
//! The library has such a loop too, but it stops at the first malformed message or panic.

mod frame;
#[cfg(test)]
mod tests;

use std::io::{BufRead, Write};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::thread;

use futures::channel::mpsc;
use futures::{FutureExt, SinkExt, StreamExt, future};
use tower_lsp_server::jsonrpc::{Error, Request, Response};
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use crate::lock;
use frame::{Incoming, Message};

#[derive(Clone)]
struct Output(Arc<Mutex<Box<dyn Write + Send>>>);

/// Fails, as the protocol demands, if `exit` comes without a `shutdown`.
pub(crate) async fn serve(
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
    input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
) -> ExitCode {
    let output = Output(Arc::new(Mutex::new(Box::new(output))));
    let (to_client, mut from_client) = socket.split();
    let forwarded = output.clone();
    tokio::spawn(to_client.for_each(move |request| {
        forwarded.send(&Message::Request(request));
        future::ready(())
    }));

    let (mut incoming, mut status) = (read_on_a_thread(input), ExitCode::FAILURE);
    while let Some(message) = incoming.next().await {
        match message {
            Ok(Message::Request(request)) if request.method() == "exit" => return status,
            Ok(Message::Request(request)) => {
                if request.method() == "shutdown" {
                    status = ExitCode::SUCCESS;
                }
                dispatch(&mut service, request, output.clone());
            }
            Ok(Message::Response(response)) => drop(from_client.send(response).await),
            Err(refusal) => output.send(&Message::Response(*refusal)),
        }
    }
    ExitCode::SUCCESS
}

fn read_on_a_thread(mut input: impl BufRead + Send + 'static) -> mpsc::UnboundedReceiver<Incoming> {
    let (sender, receiver) = mpsc::unbounded();
    thread::spawn(move || {
        std::iter::from_fn(|| frame::read(&mut input)).all(|it| sender.unbounded_send(it).is_ok())
    });
    receiver
}

/// Runs the handler up to its first wait at once, so that it sees every earlier edit and no later.
fn dispatch(service: &mut LspService<impl LanguageServer>, request: Request, output: Output) {
    let id = request.id().cloned();
    let handled = AssertUnwindSafe(service.call(request)).catch_unwind();
    let mut answered = Box::pin(handled.map(move |outcome| {
        let response = match outcome {
            Ok(Ok(Some(response))) => Some(response),
            // The library leaves an unknown request that starts with `$/` unanswered.
            Ok(_) => id.map(|id| Response::from_error(id, Error::method_not_found())),
            Err(_) => id.map(|id| Response::from_error(id, Error::internal_error())),
        };
        response.into_iter().for_each(|response| output.send(&Message::Response(response)));
    }));
    if (&mut answered).now_or_never().is_none() {
        tokio::spawn(answered);
    }
}

impl Output {
    fn send(&self, message: &Message) {
        // A client that is gone has closed the input too, which ends the server.
        drop(frame::write(&mut *lock(&self.0), message));
    }
}
