/** The fields that every request's log line has. Features add theirs through `Exchange.logFields`. */
export interface RequestLine {
  request_id: string;
  origin: string | undefined;
  project: string | undefined;
  key_name: string | undefined;
  endpoint: string;
  model: string | undefined;
  provider: string | undefined;
  stream: boolean;
  status: number;
  code: string | undefined;
  duration_ms: number;
  input_tokens: number | undefined;
  output_tokens: number | undefined;
}
