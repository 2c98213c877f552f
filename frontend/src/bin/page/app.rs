//! The page's state, and how the user and the worker change it.

use frontend::{Backbone, Input, Model, NamedBytes, Phase, Reply, Request, Subject};
use gloo::events::{EventListener, EventListenerOptions};
use gloo::file::{FileList, ObjectUrl};
use gloo::utils::window;
use shared::refusal::{Question, Refusal};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, HtmlInputElement};
use yew::{Component, Context, Html, NodeRef, html};

use crate::model_choice::model_choice;
use crate::options_form::OptionsForm;
use crate::sources::Sources;
use crate::status::status;
use crate::view_model::RunView;
use crate::worker_link::WorkerLink;
use crate::{browser, canvas};

pub enum Message {
    Picked(FileList),
    Given(Result<Input, Refusal>),
    GivenWith(Input, Option<Model>),
    Send(Request),
    Replied(Reply),
    WorkerCrashed,
    Resized,
}

pub struct App {
    /// `None` after a crash, until the next input starts another.
    worker: Option<WorkerLink>,
    /// The name of the worker's model.
    model: String,
    run: Option<RunView>,
    /// The last run with a plan, to return to if this one finds none.
    earlier: Option<RunView>,
    /// Inputs that the worker has yet to open or refuse.
    unanswered: usize,
    alert: Option<String>,
    subject: Option<Subject>,
    question: Option<Question>,
    canvas: NodeRef,
    needs_drawing: bool,
    last_download: Option<ObjectUrl>,
    _listeners: [EventListener; 4],
}

fn spawn_worker(context: &Context<App>) -> Option<WorkerLink> {
    WorkerLink::spawn(
        context.link().callback(Message::Replied),
        context.link().callback(|()| Message::WorkerCrashed),
    )
    .ok()
}

/// A drop or a paste holds files, or rows as text.
fn transferred(data: Option<DataTransfer>) -> Option<Message> {
    let data = data?;
    if let Some(files) = data.files().map(FileList::from).filter(|files| {
        !files.is_empty() && data.get_data("text/plain").unwrap_or_default().lines().count() < 2
    }) {
        return Some(Message::Picked(files));
    }
    let text = data.get_data("text/plain").ok().filter(|text| !text.trim().is_empty())?;
    Some(Message::Given(Ok(Input::Files(vec![NamedBytes {
        name: "Pasted rows".into(),
        bytes: text.into_bytes(),
    }]))))
}

/// Weights among the files become the model for the others, or for the instance on show.
fn with_weights(mut files: Vec<NamedBytes>) -> Result<Message, Refusal> {
    let mut weights: Vec<_> =
        files.extract_if(.., |file| file.name.to_lowercase().ends_with(".safetensors")).collect();
    if weights.len() > 1 {
        return Err(Refusal::new("several weights files were given", "Give one at a time"));
    }
    let input = if files.is_empty() { Input::Again } else { Input::Files(files) };
    Ok(Message::GivenWith(input, weights.pop().map(Model::Dropped)))
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let listen = |name: &'static str, handle: fn(&web_sys::Event) -> Option<Message>| {
            let send = context.link().batch_callback(move |event| handle(&event));
            EventListener::new_with_options(
                &window(),
                name,
                EventListenerOptions::enable_prevent_default(),
                move |event| send.emit(event.clone()),
            )
        };
        let listeners = [
            // Left to itself, the browser would leave the page to show the dropped file.
            listen("dragover", |event| {
                event.prevent_default();
                None
            }),
            listen("drop", |event| {
                event.prevent_default();
                transferred(event.unchecked_ref::<DragEvent>().data_transfer())
            }),
            listen("paste", |event| {
                let field = event.target().and_then(|target| target.dyn_into::<HtmlInputElement>().ok());
                let is_typing = field.is_some_and(|field| field.type_() == "text");
                transferred(event.unchecked_ref::<ClipboardEvent>().clipboard_data().filter(|_| !is_typing))
            }),
            listen("resize", |_| Some(Message::Resized)),
        ];
        Self {
            worker: spawn_worker(context),
            model: Backbone::Local.name().into(),
            run: None,
            earlier: None,
            unanswered: 0,
            alert: None,
            subject: None,
            question: None,
            canvas: NodeRef::default(),
            needs_drawing: false,
            last_download: None,
            _listeners: listeners,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Picked(files) if files.is_empty() => {}
            Message::Picked(files) => context.link().send_future(async {
                browser::read_files(files)
                    .await
                    .and_then(with_weights)
                    .unwrap_or_else(|refusal| Message::Given(Err(refusal)))
            }),
            Message::Given(input) => self.solve(context, input, None),
            Message::GivenWith(input, model) => self.solve(context, Ok(input), model),
            Message::Send(request) => match &mut self.worker {
                Some(worker) => worker.send(request),
                None => context.link().send_message(Message::WorkerCrashed),
            },
            Message::Replied(reply) => self.hear(reply),
            Message::WorkerCrashed => {
                (self.worker, self.unanswered, self.subject) = (None, 0, None);
                self.model = Backbone::Local.name().into();
                self.hear(Reply::Failed(
                    "The solver stopped, or could not be loaded. Give the file again to restart it".into(),
                ));
            }
            Message::Resized => self.needs_drawing = true,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let is_reading = self.unanswered > 0;
        html! {
            <main>
                <aside>
                    <header>
                        <h1>{ "Routeloom" }</h1>
                        <p class="quiet">{ "Routes and tours, planned in your browser. Your stops never leave this machine." }</p>
                    </header>
                    <Sources on_files={link.callback(Message::Picked)} on_sample={link.callback(|sample| Message::Given(Ok(Input::Sample(sample))))} />
                    if let Some(alert) = &self.alert {
                        <p role="alert" data-testid="error">{ alert }</p>
                    }
                    if let Some(subject) = self.subject.clone() {
                        <OptionsForm {subject} question={self.question.clone()} on_submit={link.callback(|options: Result<_, _>| Message::Given(options.map(Input::Options)))} />
                    }
                    if let Some(run) = &self.run {
                        { status(run, is_reading, &link.callback(Message::Send)) }
                    }
                    { model_choice(&self.model, &link.callback(|model| Message::GivenWith(Input::Again, Some(model)))) }
                </aside>
                <div class="stage">
                    <canvas ref={&self.canvas} hidden={self.run.is_none()} role="img" aria-label="The stops and their routes" />
                    if self.run.is_none() {
                        <p>{ if is_reading { "Loading the solver…" } else { "Drop a file anywhere, or choose a sample." } }</p>
                    }
                </div>
            </main>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if let (true, Some(run), Some(element)) =
            (std::mem::take(&mut self.needs_drawing), &self.run, self.canvas.cast())
        {
            canvas::draw(&element, run);
        }
    }
}

impl App {
    fn solve(&mut self, context: &Context<Self>, input: Result<Input, Refusal>, model: Option<Model>) {
        match input.and_then(|input| Ok(Request::Solve(input, model, browser::settings()?))) {
            Ok(request) => {
                (self.alert, self.unanswered) = (None, self.unanswered + 1);
                self.worker = self.worker.take().or_else(|| spawn_worker(context));
                context.link().send_message(Message::Send(request));
            }
            Err(refusal) => self.alert = Some(refusal.to_string()),
        }
    }

    fn hear(&mut self, reply: Reply) {
        match reply {
            Reply::Ready => self.worker.iter_mut().for_each(WorkerLink::note_ready),
            Reply::Chosen(name) => self.model = name,
            Reply::Idle => self.unanswered = self.unanswered.saturating_sub(1),
            Reply::Opened(scene) => {
                (self.unanswered, self.needs_drawing) = (self.unanswered.saturating_sub(1), true);
                (self.alert, self.question, self.subject) = (None, None, Some(scene.subject.clone()));
                let replaced = self.run.replace(RunView::new(scene));
                self.earlier = replaced.filter(|run| run.best.is_some()).or(self.earlier.take());
            }
            Reply::Refused(refusal, subject) => {
                (self.unanswered, self.alert) =
                    (self.unanswered.saturating_sub(1), Some(refusal.to_string()));
                (self.question, self.subject) = (refusal.question, subject);
            }
            Reply::Updated(update) => {
                self.needs_drawing |= self.run.as_mut().is_some_and(|run| run.apply(update))
            }
            Reply::Failed(cause) => {
                self.alert = Some(format!("{cause}."));
                self.run = self.run.take().filter(|run| run.best.is_some()).or(self.earlier.take());
                self.needs_drawing = true;
                self.run.iter_mut().for_each(|run| run.phase = Phase::Done);
            }
            Reply::Exported(file) => self.last_download = browser::download(&file),
        }
    }
}
