#pragma once

#include <random>

#include "live/runner/runner.h"

namespace pmucheck {

/// An event, and the work that causes it.
struct Ingredient {
  std::string event;
  std::string modifiers;
  Kind kind;
  Workload workload;
  std::string size;  // the parameter of the workload that says how much
  std::vector<uint64_t> sizes;
  std::vector<uint64_t> periods;  // 0 only counts
};

/// What scenarios can be made of on one machine.
class Palette {
 public:
  /// Opens each event once. Throws Unavailable if none of them opens.
  Palette(const Host& host, std::vector<uint32_t> cpus);

  [[nodiscard]] const std::vector<Ingredient>& ingredients() const { return ingredients_; }
  /// Each event that is left out, with the reason.
  [[nodiscard]] const Strings& absent() const { return absent_; }

  /// The draft as a case of that check. Nothing if it is invalid or a hazard, if the check cannot
  /// judge it, or if the check needs samples and no workload causes the event.
  [[nodiscard]] std::optional<Planned> planned(Draft draft, const CheckType& check) const;

 private:
  const Event& encoded(const EventText& text) const;

  const Host& host_;
  std::vector<uint32_t> cpus_;
  std::vector<Ingredient> ingredients_;
  Strings absent_;
  mutable std::map<std::string, Event> encodings_;
};

/// The checks that hold a trace against the model alone, and need no particular length of work.
std::vector<const CheckType*> explored_checks();

/// Draws valid scenarios. A seed gives the same ones wherever the palette is the same.
class Generator {
 public:
  Generator(const Palette& palette, uint64_t seed) : palette_(palette), random_(seed) {}

  /// Draws a scenario that its own check can judge. Other checks can often judge it too.
  Planned next();

 private:
  // The library's distributions differ between its releases; its engines do not.
  bool one_in(uint64_t count) { return random_() % count == 0; }
  template <typename T>
  T any_of(const std::vector<T>& values) {
    return values[random_() % values.size()];
  }
  template <typename Table>
  uint64_t some_bits(const Table& table, uint64_t rarity);

  /// All of a draft but its operations.
  struct Setup {
    Draft draft;
    std::vector<Ingredient> events;
  };
  Setup draw_setup();
  Draft with_operations(const Setup& setup, const CheckType& check);
  std::vector<Ingredient> draw_events(Draft& draft);
  void draw_attr(Draft& draft);
  void draw_ring(Draft& draft);
  Workload draw_work(const Ingredient& of);
  Operation draw_tasks(const Workload& each);
  Operation draw_action(const Draft& draft);

  const Palette& palette_;
  std::mt19937_64 random_;
  std::map<const CheckType*, std::vector<Setup>> accepted_;
};

}  // namespace pmucheck
