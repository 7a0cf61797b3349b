#include "lib/io/remote/service.hpp"

#include "formats/base/strings.hpp"
#include "lib/os/environment.hpp"

namespace tokmill {
namespace {

uint64_t setting(const char* name, uint64_t usual) {
  const std::string text = environment(name, std::to_string(usual));
  const auto number = parse_integer<uint32_t>(text);
  if (!number) throw UsageError("{} is {}, which is no whole number", name, quote(text));
  return *number;
}

}  // namespace

Service::Service(std::string root, const RunOptions& run)
    : root_(std::move(root)), idle_seconds_(double(setting("TOKMILL_HTTP_TIMEOUT", 10))) {
  const uint64_t retries = setting("TOKMILL_HTTP_RETRIES", 9);
  policy_ = {.most = retries,
             .most_if_unreachable = retries,
             .first_seconds = 0.05,
             .has_jitter = true,
             .on_wait = run.on_retry};
}

HttpResponse Service::send(HttpRequest request) {
  request.keeps_connection = true;
  // A server may think for long about a listing, or about what it has been given.
  if (request.on_body) request.idle_seconds = idle_seconds_;
  if (!request.on_body) request.idle_seconds = (request.body ? 12 : 3) * idle_seconds_;
  HttpResponse response = send_authorized(std::move(request));
  check_not_passing(response);
  return response;
}

HttpResponse Service::ask(const std::string& name, const HttpRequest& request) {
  Retries retries(policy_, request.stop);
  return with_place(name, [&] { return with_retries(retries, [&] { return send(request); }); });
}

HttpResponse Service::demand(const std::string& name, const HttpRequest& request) {
  HttpResponse response = ask(name, request);
  if (!response.is_success()) refuse(name, response);
  return response;
}

void Service::refuse(const std::string& name, const HttpResponse& response) {
  const std::string meaning = explain(response);
  throw IoError("{}: {} (HTTP {})", name, meaning.empty() ? "the server refuses it" : meaning,
                response.status);
}

}  // namespace tokmill
