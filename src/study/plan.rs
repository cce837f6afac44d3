//! A validated study: its detectors, its result rows, and the jobs that fill them.

use std::ops::Range;

use super::job::JOB_OUTPUT_VERSION;
use super::{
    CacheKey, CommunitySource, DataSummary, Job, JobActivity, ParameterSweep, RowKind, Study,
    StudyNote, VERDICT_METHOD_VERSION, strip_detector_settings,
};
use crate::settings::{AUTO, Settings, Spec, find_registry_entry};
use crate::task::{self, EdgeProtocol, Split, Task};
use crate::{Error, Result, detect};

const MAX_FOLDS: u32 = 100;
const MAX_REPEATS: u32 = 100;
const MAX_DETECTORS: usize = 200;

/// The source of a detector's communities.
#[derive(Clone, Debug)]
pub(super) enum DetectorOrigin {
    BuiltIn(&'static detect::DetectorDescriptor, Settings),
    /// An index into the dataset's imported communities.
    Imported(usize),
    /// An index into the execution's custom detectors.
    Custom(usize),
}

#[derive(Clone, Debug)]
pub(super) struct PlannedDetector {
    pub name: String,
    pub origin: DetectorOrigin,
}

/// A row of the results, and the method of a score job that fills it.
#[derive(Clone, Debug)]
pub(super) struct PlannedRow {
    pub id: String,
    pub kind: RowKind,
    pub name: String,
    pub variant: Option<String>,
    pub source: CommunitySource,
    /// The name of the variant or baseline whose scores fill the row.
    pub method: &'static str,
}

/// A study that has been validated against a summary of its data.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The study with every default made explicit.
    pub(super) study: Study,
    pub(super) data: DataSummary,
    pub(super) task_descriptor: &'static task::TaskDescriptor,
    pub(super) settings: Settings,
    pub(super) edge_protocol: EdgeProtocol,
    /// The names of the selected variants, in the descriptor's order.
    pub(super) variants: Vec<&'static str>,
    pub(super) detectors: Vec<PlannedDetector>,
    pub(super) sweeps: Vec<ParameterSweep>,
    pub(super) run_count: u32,
    pub(super) notes: Vec<StudyNote>,
}

fn check_range(name: &str, value: u32, min: u32, max: u32) -> Result<()> {
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(Error::Setting(format!("{name} is {value}, but must be from {min} to {max}")))
}

impl Study {
    /// Validates the study without reading any data.
    ///
    /// # Errors
    /// If a task, variant, detector or setting is unknown, or a value is out of range.
    pub fn check(&self) -> Result<()> {
        // The task does not matter to the other checks.
        Plan::from_study(&self.resolve_task(|| &task::link::DESCRIPTOR)?).map(drop)
    }

    /// Returns the study with the task `auto` replaced by the result of `choose_task`.
    fn resolve_task(
        &self,
        choose_task: impl FnOnce() -> &'static task::TaskDescriptor,
    ) -> Result<Self> {
        if self.task.name() != AUTO {
            return Ok(self.clone());
        }
        if self.task.values().next().is_some() || !self.variants.is_empty() {
            let message = "settings and variants belong to one task, so name the task too";
            return Err(Error::Setting(message.to_owned()));
        }
        Ok(Self { task: Spec::from_name(choose_task().about.name), ..self.clone() })
    }

    /// Returns the names of the variants of `descriptor` that this study runs.
    fn select_variants(&self, descriptor: &task::TaskDescriptor) -> Result<Vec<&'static str>> {
        let label = format!("{} variant", descriptor.about.name);
        let variants = descriptor.list_variants(&self.task);
        let requested = self
            .variants
            .iter()
            .map(|name| Ok(find_registry_entry(&label, name, variants, |v| v.name)?.name));
        let requested = requested.collect::<Result<Vec<_>>>()?;
        let names = variants.iter().map(|variant| variant.name);
        Ok(names.filter(|name| requested.is_empty() || requested.contains(name)).collect())
    }
}

impl Plan {
    /// Plans `study` for the dataset that `data` summarises.
    ///
    /// # Errors
    /// If `study` is invalid or has no detector, or `data` does not support its task.
    pub fn new(study: &Study, data: DataSummary) -> Result<Self> {
        Self::with_custom_detectors(study, data, &[])
    }

    pub(super) fn with_custom_detectors(
        study: &Study,
        data: DataSummary,
        custom_names: &[&str],
    ) -> Result<Self> {
        let mut plan = Self::from_study(
            &study.resolve_task(|| task::choose_default_task(&data, study.folds))?,
        )?;
        if study.task.name() == AUTO {
            plan.notes.push(StudyNote::DefaultTask(plan.task_descriptor.about.name));
        }
        plan.task_descriptor.check_required_data(&data)?;
        let task_notes = plan.build_task().check_data(&data, study.folds)?;
        plan.notes.extend(task_notes.into_iter().map(StudyNote::Task));
        let imported = data
            .imported
            .iter()
            .enumerate()
            .map(|(index, (name, _))| (name.as_str(), DetectorOrigin::Imported(index)));
        let custom = custom_names
            .iter()
            .enumerate()
            .map(|(index, &name)| (name, DetectorOrigin::Custom(index)));
        for (base_name, origin) in custom.chain(imported) {
            let numbered = (2..).map(|number| format!("{base_name} ({number})"));
            let mut names = std::iter::once(base_name.to_owned()).chain(numbered);
            let is_taken = |name: &str| {
                plan.detectors.iter().any(|other| other.name == name)
                    || RowKind::ALL.map(RowKind::name).contains(&name)
            };
            let name = names.find(|name| !is_taken(name));
            let name = name.expect("the sequence of names is infinite");
            plan.push_detector(PlannedDetector { name, origin })?;
        }
        if plan.detectors.is_empty() {
            return Err(Error::Setting(
                "there is nothing to compare: choose at least one detector".into(),
            ));
        }
        plan.notes.extend(plan.list_design_notes(&data));
        Ok(Self { data, ..plan })
    }

    /// Returns the caveats that follow from the study's design.
    fn list_design_notes(&self, data: &DataSummary) -> Vec<StudyNote> {
        let holds_out_edges = self.edge_protocol == EdgeProtocol::HeldOut;
        let ignores_detector_runs =
            self.study.detector_runs.is_some_and(|runs| runs != self.run_count);
        let caveats = [
            (data.synthetic, StudyNote::SyntheticData),
            (self.edge_protocol == EdgeProtocol::Leaked, StudyNote::TestEdgeLeakage),
            (holds_out_edges && !data.imported.is_empty(), StudyNote::ImportedLeakage),
            (holds_out_edges && ignores_detector_runs, StudyNote::DetectorRunsIgnored),
            (
                self.study.task.get_value("negatives") == Some("uniform"),
                StudyNote::UniformNegatives,
            ),
            (self.run_count == 1, StudyNote::SingleDetectorRun),
        ];
        caveats.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }

    fn push_detector(&mut self, detector: PlannedDetector) -> Result<()> {
        if self.detectors.len() == MAX_DETECTORS {
            return Err(Error::Setting(format!(
                "a study takes at most {MAX_DETECTORS} detectors, including sweep points, imported \
                 communities and custom detectors"
            )));
        }
        self.detectors.push(detector);
        Ok(())
    }

    fn from_study(study: &Study) -> Result<Self> {
        let descriptor = task::find_descriptor(study.task.name())?;
        let settings = descriptor.about.validate_spec(&study.task)?;
        check_range("folds", study.folds, 2, MAX_FOLDS)?;
        check_range("repeats", study.repeats, 1, MAX_REPEATS)?;
        let split_count = study.folds * study.repeats;
        check_range("detector-runs", study.detector_runs.unwrap_or(1), 1, split_count)?;
        if let Some(margin) = study.margin.filter(|margin| !(margin.is_finite() && *margin > 0.0)) {
            return Err(Error::Setting(format!(
                "margin is {margin}, but must be a number above 0"
            )));
        }
        let (variants, edge_protocol) =
            (study.select_variants(descriptor)?, (descriptor.build)(&settings).edge_protocol());
        let run_count = study
            .detector_runs
            .filter(|_| edge_protocol != EdgeProtocol::HeldOut)
            .unwrap_or(split_count);
        let expanded = Study {
            task: settings.to_full_spec(),
            variants: variants.iter().map(|&name| name.to_owned()).collect(),
            detectors: Vec::new(),
            ..study.clone()
        };
        let mut plan = Self {
            study: expanded,
            data: DataSummary::default(),
            task_descriptor: descriptor,
            settings,
            edge_protocol,
            variants,
            detectors: Vec::new(),
            sweeps: Vec::new(),
            run_count,
            notes: Vec::new(),
        };
        study.detectors.iter().try_for_each(|spec| plan.add_detector(spec))?;
        plan.shorten_detector_names();
        Ok(plan)
    }

    /// Adds a detector or the points of a sweep, skipping duplicates.
    fn add_detector(&mut self, spec: &Spec) -> Result<()> {
        match spec.to_string().as_str() {
            "none" => return Ok(()),
            "all" => {
                return detect::REGISTRY.iter().try_for_each(|descriptor| {
                    self.add_detector(&Spec::from_name(descriptor.about.name))
                });
            }
            _ => {}
        }
        let descriptor = detect::find_descriptor(spec.name())?;
        let (swept_setting, points) = spec
            .expand_sweep()?
            .map_or((None, vec![spec.clone()]), |(key, points)| (Some(key), points));
        let points = points
            .iter()
            .map(|point| descriptor.about.validate_spec(point))
            .collect::<Result<Vec<_>>>()?;
        for settings in &points {
            let name = settings.to_short_spec().to_string();
            if self.detectors.iter().all(|other| other.name != name) {
                let origin = DetectorOrigin::BuiltIn(descriptor, settings.clone());
                self.push_detector(PlannedDetector { name, origin })?;
            }
        }
        let mut expanded = points[0].to_full_spec();
        if let Some(setting) = swept_setting {
            let values: Vec<String> =
                points.iter().map(|point| point.get_text(&setting).to_owned()).collect();
            expanded = expanded.with_value(&setting, values.join("|"));
            let names = points.iter().map(|point| point.to_short_spec().to_string()).collect();
            self.sweeps.push(ParameterSweep {
                detector: descriptor.about.name.to_owned(),
                setting,
                values,
                names,
            });
        }
        self.study.detectors.push(expanded);
        Ok(())
    }

    /// Strips the settings from the name of each detector that appears only once.
    fn shorten_detector_names(&mut self) {
        let base_name = |name: &str| strip_detector_settings(name).to_owned();
        let base_names: Vec<String> =
            self.detectors.iter().map(|detector| base_name(&detector.name)).collect();
        let sweep_names = self.sweeps.iter_mut().flat_map(|sweep| &mut sweep.names);
        for name in self.detectors.iter_mut().map(|detector| &mut detector.name).chain(sweep_names)
        {
            if base_names.iter().filter(|other| **other == base_name(name)).count() == 1 {
                *name = base_name(name);
            }
        }
    }

    /// The study, with every default made explicit.
    pub fn study(&self) -> &Study {
        &self.study
    }

    /// The caveats about the study's results and predictions.
    pub fn notes(&self) -> &[StudyNote] {
        &self.notes
    }

    pub(super) fn build_task(&self) -> Box<dyn Task> {
        (self.task_descriptor.build)(&self.settings)
    }

    pub(super) fn split_count(&self) -> u32 {
        self.study.folds * self.study.repeats
    }

    /// The indexes of the splits that share `run`.
    pub(super) fn split_indexes(&self, run: u32) -> Range<u32> {
        run * self.split_count() / self.run_count..(run + 1) * self.split_count() / self.run_count
    }

    pub(super) fn build_splits(&self, run: u32) -> Vec<Split> {
        self.split_indexes(run)
            .map(|index| Split::from_index(self.study.seed, self.study.folds, index))
            .collect()
    }

    /// Whether the communities of `detector` were detected on a graph that includes the test edges.
    pub(super) fn has_leakage(&self, detector: u32) -> bool {
        let imported =
            matches!(self.detectors[detector as usize].origin, DetectorOrigin::Imported(_));
        self.edge_protocol == EdgeProtocol::Leaked
            || (imported && self.edge_protocol == EdgeProtocol::HeldOut)
    }

    /// Returns the source of each score job of a run.
    pub(super) fn list_community_sources(&self) -> impl Iterator<Item = CommunitySource> {
        let detectors = 0..self.detectors.len() as u32;
        let detector_sources = detectors
            .flat_map(|index| [CommunitySource::Detector(index), CommunitySource::Shuffled(index)]);
        [CommunitySource::Baselines, CommunitySource::NoCommunities]
            .into_iter()
            .chain(detector_sources)
    }

    /// Whether the incremental variant is run, and needs a second detection on an inner graph.
    pub(super) fn needs_inner_detection(&self) -> bool {
        let incremental = self.task_descriptor.incremental_variant();
        self.edge_protocol == EdgeProtocol::HeldOut
            && incremental.is_some_and(|variant| self.variants.contains(&variant.name))
    }

    /// Lists the jobs run by run, so that few communities are in memory at once. Within a run the
    /// baselines start first, since they fit the models that the other rows share, then the
    /// detectors.
    pub fn list_jobs(&self) -> Vec<Job> {
        let jobs_of_run = |run| {
            let detectors = 0..self.detectors.len() as u32;
            let detections = detectors.map(move |detector| Job::Detect { run, detector });
            let mut scores =
                self.list_community_sources().map(move |source| Job::Score { run, source });
            scores.next().into_iter().chain(detections).chain(scores)
        };
        (0..self.run_count).flat_map(jobs_of_run).collect()
    }

    /// Returns what `job` does, with the name of its detector.
    pub fn describe_job(&self, job: Job) -> JobActivity {
        let name = |detector: u32| self.detectors[detector as usize].name.clone();
        match job {
            Job::Detect { detector, .. } => JobActivity::Detecting(name(detector)),
            Job::Score { source, .. } => match source {
                CommunitySource::Detector(index) => JobActivity::ScoringDetector(name(index)),
                CommunitySource::Shuffled(index) => JobActivity::ScoringShuffled(name(index)),
                CommunitySource::NoCommunities => JobActivity::ScoringNoCommunities,
                CommunitySource::Baselines => JobActivity::ScoringBaselines,
            },
        }
    }

    /// Returns the cache key of `job`; `None` for a custom detector, whose version is unknown.
    pub fn compute_cache_key(&self, job: Job) -> Option<CacheKey> {
        let Study { task, variants, folds, seed, .. } = &self.study;
        let splits = self.split_indexes(job.run_index());
        let task_key = format!(
            "{task} {} {folds} {splits:?} {}",
            self.task_descriptor.version,
            self.needs_inner_detection()
        );
        let inputs = match job {
            Job::Detect { detector, .. } => {
                let origin = match &self.detectors[detector as usize].origin {
                    DetectorOrigin::BuiltIn(descriptor, settings) => {
                        format!("{} {}", settings.to_full_spec(), descriptor.version)
                    }
                    DetectorOrigin::Imported(index) => self.data.imported[*index].1.clone(),
                    DetectorOrigin::Custom(_) => return None,
                };
                // If no edges are held out, one detection serves every task.
                format!(
                    "{origin} on {}",
                    if self.edge_protocol == EdgeProtocol::Input { "all" } else { &task_key }
                )
            }
            Job::Score { source, .. } => {
                let kind = match source {
                    CommunitySource::Detector(_) => "own",
                    CommunitySource::Shuffled(_) => "shuffled",
                    CommunitySource::NoCommunities => "none",
                    CommunitySource::Baselines => "baselines",
                };
                let communities = job
                    .dependency()
                    .map_or(Some(CacheKey(0)), |detection| self.compute_cache_key(detection))?;
                format!("{kind} {communities} {variants:?} {task_key}")
            }
        };
        let text = format!(
            "{} {JOB_OUTPUT_VERSION} {VERDICT_METHOD_VERSION} {} {seed} {} {inputs}",
            env!("CARGO_PKG_VERSION"),
            self.data.hash,
            job.run_index()
        );
        Some(CacheKey(xxhash_rust::xxh3::xxh3_128(text.as_bytes())))
    }

    /// Lists the result rows, in output order.
    pub(super) fn list_rows(&self) -> Vec<PlannedRow> {
        let mut rows = Vec::new();
        let mut add_row = |kind: RowKind, name: &str, variant: Option<&str>, source, method| {
            let prefix =
                matches!(kind, RowKind::Shuffled | RowKind::Baseline).then_some(kind.name());
            let id =
                [prefix, Some(name), variant].into_iter().flatten().collect::<Vec<_>>().join("/");
            rows.push(PlannedRow {
                id,
                kind,
                name: name.to_owned(),
                variant: variant.map(str::to_owned),
                source,
                method,
            });
        };
        let detectors = || (0..).zip(self.detectors.iter().map(|detector| detector.name.as_str()));
        let detector_sources = detectors()
            .map(|(index, name)| (RowKind::Detector, name, CommunitySource::Detector(index)));
        let shuffled_sources = detectors()
            .map(|(index, name)| (RowKind::Shuffled, name, CommunitySource::Shuffled(index)));
        let control =
            (RowKind::NoCommunities, RowKind::NoCommunities.name(), CommunitySource::NoCommunities);
        for (kind, name, source) in detector_sources.chain(shuffled_sources).chain([control]) {
            for &variant in &self.variants {
                add_row(kind, name, Some(variant), source, variant);
            }
        }
        for baseline in self.task_descriptor.baselines {
            add_row(
                RowKind::Baseline,
                baseline.name,
                None,
                CommunitySource::Baselines,
                baseline.name,
            );
        }
        if let Some(baseline) = self.task_descriptor.detector_baseline {
            for (index, name) in detectors() {
                add_row(
                    RowKind::Baseline,
                    baseline.name,
                    Some(name),
                    CommunitySource::Detector(index),
                    baseline.name,
                );
            }
        }
        rows
    }
}
