usage() {
  printf '%s\n' \
    'Upgrades the cluster run by run. It stops at the first failure; start it again to resume.' \
    '' \
    '  --dry-run       Print every command, and do nothing.' \
    '  --yes           Do not ask before each run. It still stops at the commit point of edits that reach another cluster.' \
    '  --prepare-only  Stop at the next commit point.' \
    '  --skip STEP     Leave out etcd, mirror, rehearse or traffic, which you have done another way.' \
    '  --done RUN/STEP Take a playbook step as done, which you have finished as kplan diagnose said.' \
    '  --recovery      Print what can be repeated or undone, and how to restore etcd.' \
    '  --again         Take the unfinished run from its first step, repeating what succeeded.'
}

say() { printf '%s\n' "$@"; }

refuse() {
  say "$@" >&2
  exit 2
}

fail() {
  say '' "FAILED: $step_title" "$@" "The log is $PWD/$WORK/log. Start this script again to resume, or with --recovery for the other ways out." >&2
  exit 1
}

# Sets $line to the words, quoted so that a shell would read them back. A secret is shown by its variable.
quote() {
  local word name
  line=''
  for word in "$@"; do
    for name in $secrets; do
      if [[ $word == "${!name}" ]]; then line+="${line:+ }\"\$$name\"" && continue 2; fi
    done
    if [[ $word =~ [[:cntrl:]] || $word == *\'* ]]; then
      printf -v word %q "$word"
    elif [[ ! $word =~ ^[[:alnum:]_@%+=:,./-]+$ ]]; then
      word="'$word'"
    fi
    line+="${line:+ }$word"
  done
}

# A log can hold tokens and keys.
make_private() {
  (umask 077 && : >>"$1") && chmod 600 "$1"
}

# count_nodes DONE ALL. Passes a playbook's output on, and says when a node is done. A prompt has no line end, so it
# is passed on after a second, where bash keeps what it has read by then.
count_nodes() {
  local count=$1 text part status uncordoning=false start='' wait=()
  local result='^(.\[[0-9;]*m)?changed: \[([^] ]+)'
  trap '' INT
  if ((BASH_VERSINFO[0] >= 4)); then wait=(-t 1); fi
  while :; do
    status=0
    IFS= read -r ${wait[@]+"${wait[@]}"} part || status=$?
    printf %s "$part"
    if ((status > 128)); then start+=$part && continue; fi
    if ((status != 0)); then return 0; fi
    echo
    text=$start$part start=''
    if [[ $text == 'TASK ['* ]]; then
      if [[ $text == *'Uncordon '* ]]; then uncordoning=true; else uncordoning=false; fi
    elif $uncordoning && (($2 > 0)) && [[ $text =~ $result ]]; then
      count=$((count + 1))
      say "## ${BASH_REMATCH[2]} is done: $count of $2 nodes"
    fi
  done
}

# play DONE ALL FOLDER SHOWN COMMAND... kplan diagnose reads the lines that start and end the log.
play() {
  local before=$1 all=$2 folder=$3 shown=$4 log status=0
  shift 4
  log=$run_folder/$step_id-$(date -u +%Y%m%dT%H%M%SZ).log
  make_private "$log" || fail "$log cannot be written."
  say "#### $run_title" >>"$log"
  say "# Its log is $PWD/$log"
  say "# Step ${run_folder##*/}/$step_id of: $started_as" "+ $shown" | tee -a "$log"
  # The playbook shares the lock, as it may outlive a script that is killed.
  (cd -- "$folder" && exec "$@") 2>&1 | tee -i -a "$log" | count_nodes "$before" "$all" || status=$?
  if ((status == 0)); then return; fi
  say '' "# The playbook ended with status $status." | tee -a "$log"
  quote "${diagnose[@]}" "$log"
  say "+ $line"
  # It exits 1 for the failure that it explains.
  "${diagnose[@]}" "$log" 9>&- || (($? == 1)) || fail "The command ended with status $status." "$step_hint"
  fail "The command ended with status $status. The lines above say how to go on."
}

# run [--play DONE ALL] [--if-present PATH | --if-missing PATH] [--in FOLDER] [--to FILE] COMMAND...
run() {
  local guard='' folder=. output='' shown before='' all=''
  if [[ $1 == --play ]]; then before=$2 all=$3 && shift 3; fi
  case $1 in
    --if-present | --if-missing)
      quote "$2"
      if [[ $1 == --if-present ]]; then
        if ! $dry_run && [[ ! -e $2 ]]; then return; fi
        guard="test ! -e $line || "
      else
        if ! $dry_run && [[ -e $2 ]]; then return; fi
        guard="test -e $line || "
      fi
      shift 2
      ;;
  esac
  if [[ $1 == --in ]]; then folder=$2 && shift 2; fi
  if [[ $1 == --to ]]; then output=$2 && shift 2; fi
  quote "$@" && shown=$line
  if [[ -n $output ]]; then quote "$output" && shown="$shown > $line"; fi
  if [[ $folder != . ]]; then quote "$folder" && shown="(cd $line && $shown)"; fi
  if $dry_run; then
    say "$guard$shown"
    return
  fi
  if [[ -n $all ]]; then
    play "$before" "$all" "$folder" "$shown" "$@"
    return
  fi
  say "+ $shown"
  (
    cd -- "$folder" || exit
    if [[ -n $output ]]; then exec >"$output" || exit; fi
    # What a command leaves running, as git does, must not hold the lock.
    exec "$@" 9>&-
  ) || fail "The command ended with status $?." ${step_hint:+"$step_hint"}
}

# Writes standard input to a file.
write_file() {
  local content
  IFS= read -r -d '' content || true
  if $dry_run; then
    quote "$1"
    say "cat > $line <<'END_OF_FILE'" "${content}END_OF_FILE"
  else
    printf %s "$content" >"$1" || fail "$1 cannot be written."
  fi
}

# load_secrets FILE VARIABLE...
load_secrets() {
  local file=$1 name
  shift
  if $dry_run; then
    quote . "$file" && say "$line"
    for name in "$@"; do printf -v "$name" %s "\$$name"; done
  else
    [[ -r $file ]] || refuse "$file holds the secret arguments, and cannot be read. Write the script again."
    # shellcheck disable=SC1090
    . "$file"
  fi
  secrets=$*
}

# Prints $PYTHON, else python3 if it is one of the versions, else the first of them that is installed.
find_python() {
  local version
  if [[ -n ${PYTHON:-} || $# == 0 ]]; then
    say "${PYTHON:-python3}"
  elif $dry_run; then
    say "python$1"
  elif python3 -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] not in sys.argv)' "$@" >/dev/null 2>&1; then
    say python3
  else
    for version in "$@"; do
      if "python$version" -c '' >/dev/null 2>&1; then say "python$version" && return; fi
    done
    return 1
  fi
}

# enter_environment FOLDER PYTHON_VERSION...
enter_environment() {
  local folder=$1 python
  shift
  if $dry_run || [[ ! -e $folder/bin/pip ]]; then
    python=$(find_python "$@") || fail "It needs one of Python $*. Install one, or name it in \$PYTHON."
    run "$python" -m venv "$folder"
  fi
  if $dry_run; then
    quote "$folder/bin/activate"
    say ". $line"
  fi
  export VIRTUAL_ENV=$PWD/$folder PATH=$PWD/$folder/bin:$FIRST_PATH
}

# Without an answer, it stops.
ask() {
  local answer=''
  printf '%s [y/N] ' "$1"
  read -r answer || true
  if [[ $answer =~ ^[Yy]([Ee][Ss])?$ ]]; then return; fi
  say '' 'Stopped. Start this script again to go on, with --yes if it should not ask.'
  exit 1
}

is_finished() { ! $dry_run && [[ -e $1/finished ]]; }

# begin_run FOLDER TITLE NOTE...
begin_run() {
  local format step
  run_folder=$1 run_title=$2
  done_steps=' '
  took_a_step=false executing=false
  PATH=$FIRST_PATH
  unset VIRTUAL_ENV
  say '' "#### $2"
  shift 2
  printf '# %s\n' "$@"
  if $dry_run; then return; fi
  if [[ -s $run_folder/progress ]]; then
    {
      read -r format || true
      [[ $format == "$PROGRESS_FORMAT" ]] ||
        refuse "$run_folder/progress is damaged, or was written by a newer kplan. Write the script again with that kplan."
      while read -r step; do
        $again || done_steps+="$step "
      done
    } <"$run_folder/progress"
    say '# It was begun before, and resumes.'
    if [[ ${done_by_hand%/*} == "${run_folder##*/}" && $done_steps != *" ${done_by_hand##*/} "* ]]; then
      done_steps+="${done_by_hand##*/} "
      say "${done_by_hand##*/} unknown" >>"$run_folder/seconds"
    fi
  fi
  $yes || ask 'Start this run?'
  # shellcheck disable=SC2086 # One step a line.
  say "$PROGRESS_FORMAT" $done_steps >"$run_folder/progress"
}

# begin_step ID once|always TITLE HINT NOTE... Fails for a step that is not to be run.
begin_step() {
  step_id=$1 step_repeat=$2 step_title=$3 step_hint=$4
  shift 4
  if [[ $skipped == *" ${step_id%-early} "* ]]; then
    say '' "## $step_title: skipped, as you asked"
    return 1
  fi
  if [[ $step_repeat == once && $done_steps == *" $step_id "* ]]; then
    say '' "## $step_title: done before"
    return 1
  fi
  took_a_step=true step_began=$SECONDS
  if [[ $step_id == verify ]]; then export_duration; fi
  say '' "## $step_title"
  if ! $dry_run; then date -u '+# %Y-%m-%d %H:%M:%S UTC'; fi
  if (($# > 0)); then printf '# %s\n' "$@"; fi
}

end_step() {
  if $dry_run; then return; fi
  if [[ $step_repeat == once ]]; then say "$step_id" >>"$run_folder/progress"; fi
  if $executing; then say "$step_id $((SECONDS - step_began))" >>"$run_folder/seconds"; fi
}

# For the record: the time of each step of Execute when it last succeeded, so that a pause before a resume does not count.
export_duration() {
  local id seconds total=0 counted=' ' rows=''
  unset KPLAN_RUN_DURATION
  if $dry_run || [[ ! -r $run_folder/seconds ]]; then return; fi
  while read -r id seconds; do rows="$id:$seconds $rows"; done <"$run_folder/seconds"
  for id in $rows; do
    seconds=${id##*:} id=${id%:*}
    if [[ $counted == *" $id "* ]]; then continue; fi
    if [[ $seconds == unknown ]]; then return; fi
    if [[ $seconds =~ ^[0-9]+$ ]]; then total=$((total + seconds)) counted+="$id "; fi
  done
  export KPLAN_RUN_DURATION=${total}s
}

# by_hand TITLE LINE...
by_hand() {
  say '' "## $1 (by hand)"
  shift
  printf '# %s\n' "$@"
}

# end_prepare OTHER_CLUSTERS
end_prepare() {
  executing=true
  if $dry_run; then return; fi
  if $prepare_only; then
    say '' 'Prepared. Start this script again to execute the run.'
    exit 0
  fi
  if ! $took_a_step; then return; fi
  if [[ -n $1 ]]; then say '' "These edits also reach $1."; fi
  if ! $yes && [[ -t 0 ]]; then
    ask 'Go on to Execute?'
  elif [[ -n $1 ]]; then
    say 'Stopped at the commit point. Have the change reviewed, then start this script again to execute the run.'
    exit 1
  fi
}

end_run() {
  if ! $dry_run; then date -u >"$run_folder/finished"; fi
}

# The kernel ends a lock of flock with its holders, in whichever container they are. Without flock, as on macOS, a link
# names the process with the time of its start, because its number alone is given out again.
take_lock() {
  local holder
  if command -v flock >/dev/null; then
    exec 9>>"$WORK/running"
    flock -n 9 || refuse 'A runbook for this cluster, or the playbook that it started, is still running.'
    return
  fi
  if holder=$(readlink "$WORK/lock"); then
    if [[ $holder == "$(identify "${holder%% *}")" ]]; then
      refuse "Process ${holder%% *} is running a runbook for this cluster."
    fi
    rm -f "$WORK/lock"
  fi
  ln -s "$(identify $$)" "$WORK/lock" || refuse 'Another runbook for this cluster has just started.'
  trap 'rm -f "$WORK/lock"' EXIT
}

identify() { say "$1 $(LC_ALL=C TZ=UTC ps -o lstart= -p "$1" 2>/dev/null)"; }

main() {
  local name
  dry_run=false yes=false prepare_only=false again=false skipped=' ' secrets='' step_title='Set up' step_hint=''
  done_by_hand='' diagnose=()
  if [[ $0 == /* ]]; then quote bash "$0" "$@"; else quote bash "$PWD/$0" "$@"; fi
  started_as=$line
  while (($# > 0)); do
    case $1 in
      --dry-run) dry_run=true ;;
      --yes | -y) yes=true ;;
      --prepare-only) prepare_only=true ;;
      --again) again=true ;;
      --skip)
        [[ ${2:-} =~ ^(etcd|mirror|rehearse|traffic)$ ]] || refuse '--skip takes etcd, mirror, rehearse or traffic.'
        skipped+="$2 "
        shift
        ;;
      --done)
        [[ ${2:-} =~ ^[^/]+/(playbook|control-plane|workers-[0-9a-f]+)$ ]] || refuse '--done takes what kplan diagnose printed.'
        done_by_hand=$2
        shift
        ;;
      --recovery) show_recovery && exit ;;
      --help | -h) usage && exit ;;
      *) refuse "$1 is not an option." "$(usage)" ;;
    esac
    shift
  done
  unset CDPATH
  FIRST_PATH=$PATH
  HOME=${HOME:-~}
  KUBESPRAY_DIR=${KUBESPRAY_DIR:-$FOLDER/$WORK/kubespray}
  [[ $KUBESPRAY_DIR == /* ]] || KUBESPRAY_DIR=$PWD/$KUBESPRAY_DIR
  for name in $NEEDED_VARIABLES; do
    if [[ -n ${!name:-} ]]; then continue; fi
    $dry_run || refuse "Set $name first: the top of this script says to what."
    printf -v "$name" %s "\$$name"
  done
  if $dry_run; then
    quote cd "$FOLDER"
    say "$line"
    set_up
    all_runs
    return
  fi
  for name in $NEEDED_PROGRAMS; do
    command -v "$name" >/dev/null || refuse "$name is not on PATH."
  done
  cd "$FOLDER" || refuse 'Write the script again in the folder where it is to run.'
  export GIT_MERGE_AUTOEDIT=no PIP_REQUIRE_VIRTUALENV=true PYTHONUNBUFFERED=1
  set_up >/dev/null
  take_lock
  make_private "$WORK/log" || refuse "$PWD/$WORK/log cannot be written."
  all_runs 2>&1 | tee -i -a "$WORK/log"
}
