// The fields of the page's data that the script reads. docs/report.schema.json describes them.

type Child = Node | string | null | undefined | false;

interface Place {
  file: string;
  line: number;
}

interface Link {
  kind: string;
  source: Place;
  sink: Place;
}

interface Dependence extends Link {
  variable: string;
  frequency: number;
  lowest_frequency: number;
  highest_frequency: number;
  min_distance: number;
  max_distance: number;
  rhythm: string;
  phases: number[];
  distances: number[];
  handling: string;
  abort_rate: number;
}

interface Blocker {
  cause: string;
  subject: string;
  label: string;
  sentence: string;
  /** `dependences` lists only the first few of these. */
  count: number;
  dependences: number[];
  places: Place[];
}

type Prediction = Record<"cores" | "doall" | "doacross" | "tls" | "hybrid" | "limit", number>;

interface MachinePrediction {
  machine: string;
  strategy: string;
  predictions: Prediction[];
}

interface Graphs {
  reason: string;
  oracle_speed_ups: number[];
  compile_time_speed_ups: number[];
  edges: (Link & { oracle: boolean; compile_time: boolean })[];
}

interface Speculation extends MachinePrediction {
  candidate: boolean;
  cores: number;
  speed_up: number;
  program_speed_up: number;
  abort_rate: number;
  conflict_rate: number;
  other_machines: MachinePrediction[];
  graphs: Graphs | null;
  advice: string[];
  caveat: string | null;
}

interface Loop extends Place {
  /** From 1; the page's own addition. */
  rank: number;
  last_line: number;
  function: string;
  verdict: string;
  evidence: string;
  proof: { reason: string | null };
  invocations: number;
  iterations: number;
  coverage: number;
  effort: string;
  self_parallelism: number;
  stability: string;
  verdicts_of_runs: { run: number; verdict: string }[];
  reductions: { variable: string; operator: string; updates: Place[] }[];
  dependences: Dependence[];
  speculation: Speculation;
  lines_never_run: number[];
  headline: string;
  reason: string;
  benefit: string | null;
  caveats: string[];
  blockers: Blocker[];
  suggestion: { pragma: string; rewrites: string[] } | null;
}

interface MeasuredChange extends Place {
  function: string;
  directive: string;
  predicted: number;
  measured: number | null;
  dropped: string | null;
}

interface Opportunity extends Place {
  kind: string;
  function: string;
  loop: number | null;
  region: number | null;
  effort: string;
  coverage: number;
  speed_up: number;
  gain: number;
  program_speed_up: number;
  alternative_to: number | null;
  title: string;
  benefit: string;
  reason: string;
  steps: string[];
  pragma: string | null;
  evidence: string;
  caveats: string[];
}

interface NearMiss {
  loop: number;
  effort: string;
  remedies: { variables: string[]; label: string; advice: string }[];
}

interface NestNode extends Place {
  function: string;
  loop: number | null;
  instructions: number;
  inside: { node: number; instructions: number }[];
}

interface Plan extends Place {
  last_line: number;
  function: string;
  region: number;
  coverage: number;
  speed_up: number;
  title: string;
  reason: string;
  steps: string[];
}

interface Unit {
  kind: string;
  lines: number[];
  title: string;
  share: number;
  heavy: boolean;
  critical: boolean;
  barrier: string | null;
}

interface Tasks extends Plan {
  loop_body: boolean;
  activations: number;
  self_parallelism: number;
  trivial: boolean;
  stages: { unit: number }[][];
  units: Unit[];
  edges: { from: number; to: number; kind: string; carried: boolean; variables: string[] }[];
}

interface Pipeline extends Plan {
  stages: { lines: number[]; share: number; replicable: boolean }[];
}

/** Points are as Graphviz prints them: "x,y", with spaces between several. */
interface Picture {
  box: string;
  rows: { first: number; last: number }[];
  nodes: { units: number[]; row: number; centre: string }[];
  edges: { points: string; upwards: boolean; carried: boolean; edges: number[] }[];
}

interface Region {
  tasks: Tasks;
  pipeline: Pipeline | null;
  picture: Picture | null;
}

interface PageData {
  report: {
    runs: { command: string[]; complete: boolean; label: string }[];
    warning: string | null;
    advice: string | null;
    accesses: { all: number; saved: number };
    ranking: {
      cores: number;
      program: { cores: number; speed_up: number }[];
      opportunities: Opportunity[];
    };
    verification: {
      measured: number;
      summary: string;
      notes: string[];
      changes: MeasuredChange[];
    } | null;
    near_misses: NearMiss[];
    loops: Loop[];
    nest: NestNode[];
    thread_sharing: (Link & { variable: string })[];
    causes: Record<string, { remedy: string; source_action?: string; sink_action?: string }>;
  };
  regions: Region[];
  /** No excerpts if the file has changed or gone since the build. */
  sources: { file: string; excerpts: { first: number; lines: string[] }[] | null }[];
  source_missing: string;
  exact_distance: number;
}
