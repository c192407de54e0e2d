// Prometheus metrics, written afresh at each scrape. Nothing is registered, so the series of
// something that has gone, such as a worker, vanish with it.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tessera {

// Counts observations in buckets. Thread-safe.
class Histogram {
 public:
  // The buckets' inclusive upper bounds, in rising order. One for everything else is added.
  explicit Histogram(const std::vector<double>& bounds);
  ~Histogram();

  void Observe(double value);

 private:
  friend class MetricsSink;
  struct Buckets;
  std::unique_ptr<Buckets> buckets_;
};

// Collects one scrape. Names begin `tessera_` and use base units; a counter's ends `_total`.
// Samples of one name may come in any order among others, and differ in their labels.
class MetricsSink {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  MetricsSink();
  ~MetricsSink();

  void Counter(std::string_view name, std::string_view help, double value, Labels labels = {});
  void Gauge(std::string_view name, std::string_view help, double value, Labels labels = {});
  void Distribution(std::string_view name, std::string_view help, const Histogram& histogram,
                    Labels labels = {});

  // In Prometheus's text format.
  std::string Text() const;

 private:
  class Families;
  std::unique_ptr<Families> families_;
};

// The CPU time and resident memory of this process.
void WriteProcessMetrics(MetricsSink& sink);

}  // namespace tessera
