#include "api/c_boundary.hpp"

#include <array>

namespace xtopo::c {
namespace {

// Plain bytes: keeping a message must not need memory, or a destructor at thread exit.
thread_local std::array<char, 1024> last_error;

xtopo_result fail(xtopo_result result, const char* message) {
  copy_text(last_error, message);
  return result;
}

}  // namespace

xtopo_result current_failure() noexcept {
  try {
    throw;
  } catch (const PeerError& error) {
    return fail(XTOPO_PEER_FAILED, error.what());
  } catch (const NotLocal& error) {
    return fail(XTOPO_NOT_LOCAL, error.what());
  } catch (const Error& error) {
    return fail(XTOPO_FAILED, error.what());
  } catch (const std::invalid_argument& error) {
    return fail(XTOPO_INVALID_ARGUMENT, error.what());
  } catch (const std::out_of_range& error) {
    return fail(XTOPO_INVALID_ARGUMENT, error.what());
  } catch (const std::bad_alloc&) {
    return fail(XTOPO_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(XTOPO_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(XTOPO_INTERNAL_ERROR, "a callback threw");
  }
}

}  // namespace xtopo::c

const char* xtopo_last_error() { return xtopo::c::last_error.data(); }
const char* xtopo_version() { return XTOPO_VERSION; }
