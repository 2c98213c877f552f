//! The page as a whole: it passes each message to the part that it is for.

use frontend::link::Fault;
use frontend::{Begin, Input, Phase, Reply, Request};
use gloo::events::EventListener;
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Interval;
use gloo::utils::window;
use web_sys::Url;
use yew::{Callback, Component, Context, Html, html};

use crate::address::{self, Address, Linked};
use crate::map::{Gesture, Layer, Map};
use crate::message::{Action, Message};
use crate::panels::{self, Tab};
use crate::run_view::Provenance;
use crate::session::Session;
use crate::{browser, playback};

const TICK_MS: u32 = 30;
const ROUTES_PER_PAGE: usize = 50;
/// The paper's K.
const USUAL_PATTERN_LENGTH: usize = 3;

pub struct App {
    pub send: Callback<Message>,
    pub session: Session,
    pub map: Map,
    /// The user's choice, which construction overrides while it is first played.
    layer: Layer,
    pub tab: Tab,
    pub listed_routes: usize,
    pub pattern_length: usize,
    /// A link's files, while the user is asked about their hosts.
    pub awaiting_consent: Vec<Url>,
    /// While steps are played, with the time of its last tick.
    ticker: Option<(Interval, f64)>,
    frame: Option<AnimationFrame>,
    is_print_due: bool,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let send = context.link().callback(std::convert::identity);
        let mut app = Self {
            session: Session::new(send.reform(Message::Heard)),
            map: Map::default(),
            layer: Layer::Plan,
            tab: Tab::Plan,
            listed_routes: ROUTES_PER_PAGE,
            pattern_length: USUAL_PATTERN_LENGTH,
            awaiting_consent: Vec::new(),
            ticker: None,
            frame: None,
            is_print_due: false,
            _listeners: browser::listen(&send),
            send,
        };
        app.follow_address(context, true);
        context.link().send_future(async { Message::Probed(browser::has_hardware_gpu().await.is_truthy()) });
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Picked(files) if files.is_empty() => {}
            Message::Picked(files) => {
                let ticket = self.session.expect_files();
                context.link().send_future(async move {
                    Message::Read(ticket, browser::read_files(files).await, Provenance::Own)
                });
            }
            Message::Pasted(rows) => {
                let ticket = self.session.expect_files();
                self.session.take_files(ticket, Ok(vec![rows]), Provenance::Own);
            }
            Message::Read(ticket, files, provenance) => self.session.take_files(ticket, files, provenance),
            Message::AddressChanged => self.follow_address(context, false),
            Message::Probed(has_gpu) => self.session.has_hardware_gpu = has_gpu,
            Message::Consented(may_fetch) => self.fetch_linked(context, may_fetch),
            Message::Act(action) => self.session.act(action),
            Message::Heard(reply) => self.hear(reply),
            Message::Tick => self.tick(),
            Message::Play(control) => self.play(control),
            Message::Map(gesture) => return self.handle(gesture),
            Message::Draw => {
                self.frame = None;
                self.session.run.iter().for_each(|run| self.map.draw(run, self.layer()));
                return false;
            }
            Message::Show(layer) => self.show(layer),
            Message::Open(tab) => self.tab = tab,
            Message::SelectRoute(route) => self.map.toggle_route(route),
            Message::ListMoreRoutes => self.listed_routes *= 4,
            Message::SetPatternLength(length) => {
                self.pattern_length = length;
                self.refresh_layer();
            }
            Message::Printed => self.session.driver_sheets = None,
        }
        self.keep_time();
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html! { <>{ panels::page(self) }{ panels::driver_sheets(&self.session) }</> }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.map.listen(&self.send);
        self.draw_soon();
        if std::mem::take(&mut self.is_print_due) {
            // A browser that cannot print leaves the page as it is.
            drop(window().print());
        }
    }
}

impl App {
    pub fn layer(&self) -> Layer {
        match &self.session.run {
            Some(run) if run.is_constructing() && !(run.playback.is_at_end() && run.best.is_some()) => {
                Layer::Policy
            }
            Some(run) if !self.layer.is_available(run) => Layer::Plan,
            _ => self.layer,
        }
    }

    /// A link comes first, then saved work, and then a sample.
    fn follow_address(&mut self, context: &Context<Self>, is_opening: bool) {
        let (address, fault) = address::read()
            .map_or_else(|refusal| (None, Some(refusal.to_string())), |address| (Some(address), None));
        if let Some(Address { choices, instance, files }) = address {
            (self.session.choices, self.awaiting_consent) = (choices, files);
            match instance {
                Some(Linked::Sample(sample)) => self.session.act(Action::Sample(sample)),
                Some(Linked::Packed(text)) => {
                    self.session.solve(Input::Packed(text), Begin::Build, Some(Provenance::Passing))
                }
                None if is_opening => self.session.resume(self.awaiting_consent.is_empty()),
                None => {}
            }
            if self.awaiting_consent.iter().all(browser::is_beside_the_page) {
                self.fetch_linked(context, true);
            }
        }
        self.session.alert = fault;
    }

    fn fetch_linked(&mut self, context: &Context<Self>, may_fetch: bool) {
        let urls = std::mem::take(&mut self.awaiting_consent);
        if may_fetch && !urls.is_empty() {
            let ticket = self.session.expect_files();
            context.link().send_future(async move {
                Message::Read(ticket, browser::fetch_files(urls).await, Provenance::Passing)
            });
        }
    }

    fn hear(&mut self, reply: Result<Reply, Fault>) {
        let mut has_news = false;
        match &reply {
            Ok(Reply::Opened(scene)) => {
                let is_same_file = self
                    .session
                    .run
                    .as_ref()
                    .is_some_and(|run| run.source().instance == scene.subject.source.instance);
                self.map.reset(is_same_file);
                self.listed_routes = ROUTES_PER_PAGE;
                self.layer = if self.layer == Layer::Policy { Layer::Plan } else { self.layer };
            }
            Ok(Reply::Refused(refusal, Some(subject)))
                if subject.preview.is_some() || refusal.question.is_some() =>
            {
                self.tab = Tab::Stops
            }
            Ok(Reply::Compared(_)) => self.layer = Layer::Rival,
            Ok(Reply::DriverSheets(_)) => self.is_print_due = true,
            Ok(Reply::Updated(update)) => has_news = update.better.is_some(),
            _ => {}
        }
        self.session.hear(reply);
        if has_news {
            self.refresh_layer();
        }
        self.end_construction_if_played();
    }

    /// Asks for what the layer draws, about the best plan as it now is.
    fn refresh_layer(&mut self) {
        const MOST_STOPS_WHILE_SEARCHING: usize = 5000;
        let Some(run) = &self.session.run else { return };
        let is_affordable = run.phase == Phase::Done || run.stop_count() <= MOST_STOPS_WHILE_SEARCHING;
        match self.layer {
            Layer::Patterns => self.session.send(Request::Patterns(self.pattern_length)),
            Layer::Segments if !run.is_segmenting && (is_affordable || run.segmentation.is_none()) => {
                self.session.send(Request::Segments)
            }
            _ => {}
        }
    }

    fn show(&mut self, layer: Layer) {
        self.layer = layer;
        if let Some(run) = &mut self.session.run {
            match layer {
                Layer::Policy if run.playback.is_at_end() => run.playback.obey(playback::Control::Seek(1.0)),
                Layer::Policy => {}
                _ => run.playback.finish(),
            }
        }
        self.refresh_layer();
        self.end_construction_if_played();
    }

    fn play(&mut self, control: playback::Control) {
        if let Some(run) = &mut self.session.run {
            run.playback.obey(control);
            if !run.is_constructing() && !matches!(control, playback::Control::Pace(_)) {
                self.layer = Layer::Policy;
            }
        }
        self.end_construction_if_played();
    }

    fn tick(&mut self) {
        if let (Some((_, last)), Some(run)) = (&mut self.ticker, &mut self.session.run) {
            run.playback
                .advance(browser::now() - std::mem::replace(last, browser::now()), run.scene.points.len());
        }
        self.end_construction_if_played();
    }

    fn end_construction_if_played(&mut self) {
        let Some(run) = &mut self.session.run else { return };
        // Stop cuts the first showing short.
        let was_cut_short = !run.is_constructing() && self.layer != Layer::Policy;
        if was_cut_short || run.phase != Phase::Constructing && run.playback.is_at_end() {
            run.playback.finish();
            if run.phase == Phase::Waiting {
                run.phase = Phase::Improving;
                self.session.send(Request::Proceed);
            }
        }
    }

    fn keep_time(&mut self) {
        let is_playing = self.session.run.as_ref().is_some_and(|run| run.playback.is_playing);
        let send = self.send.clone();
        let start = || (Interval::new(TICK_MS, move || send.emit(Message::Tick)), browser::now());
        self.ticker = is_playing.then(|| self.ticker.take().unwrap_or_else(start));
    }

    /// Returns whether more than the canvas has changed.
    fn handle(&mut self, gesture: Gesture) -> bool {
        let layer = self.layer();
        let has_changed = self.session.run.as_ref().is_some_and(|run| self.map.handle(gesture, run, layer));
        self.draw_soon();
        has_changed
    }

    fn draw_soon(&mut self) {
        let send = self.send.clone();
        self.frame.get_or_insert_with(|| request_animation_frame(move |_| send.emit(Message::Draw)));
    }
}
