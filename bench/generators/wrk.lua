-- Arguments: a file of bodies that each end in byte 30, the serial's placeholder, and the first serial.
local requests, threads, serial, format = {}, {}, 0, ""
refused, last_status = 0, 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  local placeholder = args[2]
  serial, format = tonumber(args[3]), "%0" .. #placeholder .. ".0f"
  local bodies, from = io.open(args[1], "rb"):read("*a"), 1
  while from <= #bodies do
    local to = bodies:find("\30", from, true)
    local whole = wrk.format("POST", nil, nil, bodies:sub(from, to - 1))
    from = to + 1
    local first, last = whole:find(placeholder, 1, true)
    table.insert(requests, first and { whole:sub(1, first - 1), whole:sub(last + 1) } or { whole })
  end
end

function request()
  serial = serial + 1
  local parts = requests[serial % #requests + 1]
  return parts[2] and parts[1] .. format:format(serial) .. parts[2] or parts[1]
end

-- wrk itself counts only 4xx and 5xx, and Portkey answers 246 when it lets a failed check through.
function response(status)
  if status ~= 200 then
    refused, last_status = refused + 1, status
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"requests":%d,"seconds":%f,"failed":%d,"lastBadStatus":%d,"p50Us":%d,"p99Us":%d,"p999Us":%d}',
    summary.requests, summary.duration / 1e6,
    threads[1]:get("refused") + errors.connect + errors.read + errors.write + errors.timeout,
    threads[1]:get("last_status"), latency:percentile(50), latency:percentile(99), latency:percentile(99.9)))
end
