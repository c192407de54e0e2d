#include "common/http/metrics.h"

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <map>

namespace tessera {

using prometheus::MetricType;

struct Histogram::Buckets : prometheus::Histogram {
  using prometheus::Histogram::Histogram;
};

Histogram::Histogram(const std::vector<double>& bounds)
    : buckets_(std::make_unique<Buckets>(bounds)) {}
Histogram::~Histogram() = default;

void Histogram::Observe(double value) { buckets_->Observe(value); }

class MetricsSink::Families {
 public:
  prometheus::ClientMetric& AddSample(MetricType type, std::string_view name, std::string_view help,
                                      Labels labels) {
    const auto [place, is_new] = places_.try_emplace(std::string(name), families_.size());
    if (is_new) families_.push_back({std::string(name), std::string(help), type});
    prometheus::ClientMetric& sample = families_[place->second].metric.emplace_back();
    for (const auto& [key, value] : labels) {
      sample.label.push_back({std::string(key), std::string(value)});
    }
    return sample;
  }

  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
  std::map<std::string, std::size_t> places_;
};

MetricsSink::MetricsSink() : families_(std::make_unique<Families>()) {}
MetricsSink::~MetricsSink() = default;

void MetricsSink::Counter(std::string_view name, std::string_view help, double value,
                          Labels labels) {
  families_->AddSample(MetricType::Counter, name, help, labels).counter.value = value;
}

void MetricsSink::Gauge(std::string_view name, std::string_view help, double value, Labels labels) {
  families_->AddSample(MetricType::Gauge, name, help, labels).gauge.value = value;
}

void MetricsSink::Distribution(std::string_view name, std::string_view help,
                               const Histogram& histogram, Labels labels) {
  families_->AddSample(MetricType::Histogram, name, help, labels).histogram =
      histogram.buckets_->Collect().histogram;
}

std::string MetricsSink::Text() const { return families_->Text(); }

void WriteProcessMetrics(MetricsSink& sink) {
  sink.Counter("tessera_process_cpu_seconds_total", "User and system CPU time of this process.",
               static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  double virtual_pages = 0;
  double resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages) {
    sink.Gauge("tessera_process_resident_memory_bytes", "Resident memory of this process.",
               resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)));
  }
}

}  // namespace tessera
