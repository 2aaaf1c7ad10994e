// What package report sends to the page. Its Go types say what the fields mean. Bytes are in base64.

type State = { name: string; colour: string; rows: number };
type View = { name: string; rows: number; bucket: number; starts: number[] | null };
type Track = { name: string; offset: number; extremes: string; stateOf: string | null; symbols: string[] | null; shares: string | null };
type Series = { step: number; views: View[]; times: string[] | null; tracks: Track[]; states: string; major: string };
type Histogram = { from: number; width: number; observed: number[]; fitted: number[] };
type Stays = { stays: number; lengths: number[] | null; observed: number[]; expected: number[] };
type Residuals = { bands: number[]; normal: number[]; observed: number[]; correlations: number[] };
type Plots = { states: State[]; timeColumn: string; series: Series; histograms: Histogram[][]; stays: Stays[]; residuals: Residuals[] };
