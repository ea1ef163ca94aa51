// Immediate command lists and events. Only barriers may wait, and only they and launches signal, which is all that
// Landspout asks of them.
#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "tests/levelzero_driver/driver.h"

struct _ze_event_pool_handle_t {
  bool has_timestamps;
  int living_events = 0;
};

struct _ze_event_handle_t {
  ze_event_pool_handle_t pool;
  cl_event signalled_by = nullptr;
};

namespace landspout::levelzero_driver {
namespace {

cl_command_queue queue_of(ze_command_list_handle_t list) { return reinterpret_cast<cl_command_queue>(list); }

/// Queues are used again, not released: Intel's runtime hangs if one of its own threads drops the last reference to
/// one.
std::mutex idle_mutex;
std::vector<ze_command_list_handle_t> idle_lists;

ze_result_t destroy_list(ze_command_list_handle_t list) {
  const cl_int status = clFinish(queue_of(list));
  const std::lock_guard lock(idle_mutex);
  idle_lists.push_back(list);
  return result_of(status);
}

ze_result_t create_list(ze_context_handle_t /*context*/, ze_device_handle_t /*device*/,
                        const ze_command_queue_desc_t* /*settings*/, ze_command_list_handle_t* list) {
  if (const std::lock_guard lock(idle_mutex); !idle_lists.empty()) {
    *list = idle_lists.back();
    idle_lists.pop_back();
    return ZE_RESULT_SUCCESS;
  }
  const std::array<cl_queue_properties, 3> properties = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, 0};
  cl_int status = CL_SUCCESS;
  *list = reinterpret_cast<ze_command_list_handle_t>(
      clCreateCommandQueueWithProperties(context, device, properties.data(), &status));
  return result_of(status);
}

ze_result_t append_barrier(ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t count,
                           ze_event_handle_t* waits) {
  if (signal != nullptr && signal->signalled_by != nullptr) return ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT;
  for (uint32_t i = 0; i < count; ++i) {
    const cl_int status = clEnqueueMarkerWithWaitList(queue_of(list), 1, &waits[i]->signalled_by, nullptr);
    if (status != CL_SUCCESS) return result_of(status);
  }
  const cl_int status =
      clEnqueueBarrierWithWaitList(queue_of(list), 0, nullptr, signal ? &signal->signalled_by : nullptr);
  return result_of(status != CL_SUCCESS ? status : clFlush(queue_of(list)));
}

ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, const ze_group_count_t* counts,
                          ze_event_handle_t signal, uint32_t /*count*/, ze_event_handle_t* /*waits*/) {
  const size_t* local = kernel->group_size.data();
  const std::array global = {local[0] * counts->groupCountX, local[1] * counts->groupCountY,
                             local[2] * counts->groupCountZ};
  return result_of(clEnqueueNDRangeKernel(queue_of(list), kernel->kernel, 3, nullptr, global.data(), local, 0, nullptr,
                                          signal ? &signal->signalled_by : nullptr));
}

ze_result_t reset_event(ze_event_handle_t event) {
  if (event->signalled_by == nullptr) return ZE_RESULT_SUCCESS;
  cl_int state = CL_COMPLETE;
  clGetEventInfo(event->signalled_by, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  if (state > CL_COMPLETE) return ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
  return result_of(clReleaseEvent(std::exchange(event->signalled_by, nullptr)));
}

}  // namespace

extern "C" {

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t /*version*/, ze_command_list_dditable_t* table) {
  table->pfnCreateImmediate = create_list;
  table->pfnAppendBarrier = append_barrier;
  table->pfnAppendLaunchKernel = append_launch;
  table->pfnAppendMemoryCopy = [](ze_command_list_handle_t list, void* to, const void* from, size_t bytes, auto...) {
    return result_of(clEnqueueSVMMemcpy(queue_of(list), CL_FALSE, to, from, bytes, 0, nullptr, nullptr));
  };
  table->pfnAppendMemoryFill = [](ze_command_list_handle_t list, void* to, const void* pattern, size_t pattern_bytes,
                                  size_t bytes, auto...) {
    return result_of(clEnqueueSVMMemFill(queue_of(list), to, pattern, pattern_bytes, bytes, 0, nullptr, nullptr));
  };
  table->pfnDestroy = destroy_list;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t /*version*/, ze_event_pool_dditable_t* table) {
  table->pfnCreate = [](ze_context_handle_t, const ze_event_pool_desc_t* settings, uint32_t, ze_device_handle_t*,
                        ze_event_pool_handle_t* pool) {
    *pool = new _ze_event_pool_handle_t{(settings->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0};
    return ZE_RESULT_SUCCESS;
  };
  table->pfnDestroy = [](ze_event_pool_handle_t pool) {
    if (pool->living_events > 0) return ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
    delete pool;
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t /*version*/, ze_event_dditable_t* table) {
  table->pfnCreate = [](ze_event_pool_handle_t pool, const ze_event_desc_t*, ze_event_handle_t* event) {
    ++pool->living_events;
    *event = new _ze_event_handle_t{pool};
    return ZE_RESULT_SUCCESS;
  };
  table->pfnHostSynchronize = [](ze_event_handle_t event, uint64_t) {
    return result_of(clWaitForEvents(1, &event->signalled_by));
  };
  table->pfnHostReset = reset_event;
  table->pfnQueryKernelTimestamp = [](ze_event_handle_t event, ze_kernel_timestamp_result_t* times) {
    if (!event->pool->has_timestamps) return ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT;
    return result_of(clGetEventProfilingInfo(event->signalled_by, CL_PROFILING_COMMAND_END, sizeof(uint64_t),
                                             &times->global.kernelEnd, nullptr));
  };
  table->pfnDestroy = [](ze_event_handle_t event) {
    const ze_result_t status = reset_event(event);
    --event->pool->living_events;
    delete event;
    return status;
  };
  return ZE_RESULT_SUCCESS;
}

}  // extern "C"
}  // namespace landspout::levelzero_driver
