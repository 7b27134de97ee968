// Plays a plan of the "tasks" shape on SimGrid, and prints when each task finishes.
// Each host has one actor, which starts that host's tasks: with an actor for each task SimGrid is far slower.
#include <simgrid/s4u.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <unordered_map>
#include <vector>

using namespace simgrid::s4u;

struct Task {
  int number;
  double start, work; // seconds, on a core of its own
  ExecPtr running;
};

static std::FILE* past_header(const std::string& path) {
  char header[256];
  std::FILE* table = std::fopen(path.c_str(), "r");
  if (!table || !std::fgets(header, sizeof header, table)) {
    std::perror(path.c_str());
    std::exit(1);
  }
  return table;
}

static void play(std::vector<Task>* tasks) {
  for (Task& task : *tasks) {
    this_actor::sleep_until(task.start);
    task.running = this_actor::exec_async(task.work);
  }
  for (Task& task : *tasks)
    std::printf("t%d %.6f\n", task.number, task.running->wait()->get_finish_time());
}

int main(int argc, char** argv) {
  Engine simulation(&argc, argv);
  if (argc != 2) {
    std::fputs("usage: tasks FOLDER\n", stderr);
    return 2;
  }
  const std::string folder = argv[1];
  int host, millicores;

  std::unordered_map<int, std::vector<Task>> tasks_of;
  std::FILE* table = past_header(folder + "/workloads.csv");
  for (Task t; std::fscanf(table, " t%d,h%d,%lf,%lf,offline,1000", &t.number, &host, &t.start, &t.work) == 4;)
    tasks_of[host].push_back(t);

  NetZone* site = create_empty_zone("site");
  std::vector<std::pair<Host*, std::vector<Task>*>> hosts;
  table = past_header(folder + "/hosts.csv");
  while (std::fscanf(table, " h%d,%d,%*d", &host, &millicores) == 2) {
    const double work_per_second = 1;
    hosts.emplace_back(site->create_host("h" + std::to_string(host), work_per_second)->set_core_count(millicores / 1000), &tasks_of[host]);
  }
  site->seal();

  for (auto [on, tasks] : hosts)
    Actor::create("player", on, play, tasks);
  simulation.run();
}
