# The builtins that gain nothing from being written in Go. None may call itself, except through an inner definition.

def in(container): . as $key | container | has($key);
def inside(whole): . as $part | whole | contains($part);
def finites: select(type == "number" and isfinite);
def normals: select(type == "number" and isnormal);
def trimstr($text): ltrimstr($text) | rtrimstr($text);
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1];
def toarray: if type == "array" then . else [.] end;

def nth($n): .[$n];
def nth($n; stream): if $n < 0 then error("nth doesn't support negative indices") else first(skip($n; stream)) end;
def isempty(stream): any(stream; true) | not;
def IN(stream): . as $wanted | any(stream; . == $wanted);
def IN(wanted; stream): any(wanted == stream; .);
def INDEX(key): INDEX(.[]; key);
def INDEX(rows; key): [rows | {key: (key | tostring), value: .}] | from_entries;
def JOIN($index; key): map([., $index[key]]);
def JOIN($index; rows; key): rows | [., $index[key]];
def JOIN($index; rows; key; merge): JOIN($index; rows; key) | merge;

def combinations:
  . as $lists
  | def extend: if length == ($lists | length) then . else . + ($lists[length][] | [.]) | extend end;
  [] | extend;
def combinations($n): . as $list | [range($n) | $list] | combinations;
def transpose: . as $rows | [range(map(length) | max // 0) as $column | $rows | map(.[$column])];

def leaf_paths: paths(scalars);
def pick(wanted): . as $whole | reduce path(wanted) as $path (null; setpath($path; $whole | getpath($path)));

def tostream:
  def events($path):
    if (type == "array" or type == "object") and length > 0
    then keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]]
    else [$path, .]
    end;
  events([]);
def truncate_stream(events): . as $depth | null | events | select(.[0] | length > $depth) | .[0] |= .[$depth:];

def fromdate: fromdateiso8601;
def todate: todateiso8601;
def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");

def debug(messages): .;
def halt_error: halt_error(5);

# From jq 1.5 and Conductor.
def recurse_down: ..;
def scalars_or_empty: select((type != "array" and type != "object") or length == 0);
def group: group_by(.);
def group(key): group_by(key);
def sort(key): sort_by(key);
def unique(key): unique_by(key);
def min(key): min_by(key);
def max(key): max_by(key);
