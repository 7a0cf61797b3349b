#!/usr/bin/env bash
# with_slurm.sh FOLDER COMMAND...: starts Slurm in FOLDER, and runs COMMAND in FOLDER/work.
# Only for scripts/cluster, as the first process of the namespaces that it makes.
source "$(dirname "$0")/../../scripts/lib/common.sh"

bring_up_loopback
folder=$1
shift

chmod 755 "$folder" # munged insists that all can reach its socket.
mkdir "$folder"/{state,spool,work}
for name in $(compgen -e); do
  [[ ! $name =~ ^(SLURM|SBATCH)_ ]] || unset "$name"
done
export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=tokmill
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
# A requeued job waits until its old credential has expired.
AuthInfo=socket=$folder/munge.socket,cred_expire=5
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
# Room for two tasks of the recipe at a time, whatever the machine has.
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16
PartitionName=main Nodes=localhost Default=YES
EOF
# Newer releases would ask systemd for a cgroup.
if dpkg --compare-versions "$(slurmd -V | grep -o '[0-9][0-9.]*')" ge 24.05 2>/dev/null; then
  echo CgroupPlugin=disabled >"$folder/cgroup.conf"
fi

trap '(($? == 0)) || tail -n 20 "$folder"/*.log >&2' EXIT

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

say "starting $(slurmd -V)"
mungekey --create --keyfile="$folder/munge.key"
munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munged.pid" --seed-file="$folder/munge.seed" &>"$folder/munged.log" &
await 30 test -S "$folder/munge.socket"
slurmctld -D &>"$folder/slurmctld.log" &
slurmd -D -N localhost &>"$folder/slurmd.log" &
await 30 node_is_idle

listeners=$(ss --no-header --listening --tcp --udp --numeric | awk '{print $5}')
say "listening on ${listeners//$'\n'/ and }"
if grep -qv '^127\.' <<<"$listeners"; then die "a daemon listens beyond loopback"; fi

cd "$folder/work"
"$@"
