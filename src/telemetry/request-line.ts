import type { LogFields } from "../core/exchange.ts";

export interface RequestLine extends LogFields {
  level: "info";
  time: number;
  msg: "request";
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
