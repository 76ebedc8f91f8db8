// Three small custom ops for the tests. The fixture in tests/conftest.py says what they compute.

#include <string>
#include <vector>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace tf = tensorflow;

REGISTER_OP("AddScaled")
    .Input("x: T")
    .Input("y: T")
    .Output("sum: T")
    .Attr("T: {float, double, int32}")
    .Attr("scale: float = 2.0")
    .SetShapeFn(tf::shape_inference::MergeBothInputsShapeFn)
    .Doc(R"doc(
Adds a multiple of one tensor to another.

Computes `x + scale * y`, element by element.

x: The tensor to add to.
y: The tensor to scale, shaped like `x`.
scale: The factor for `y`.
sum: The result, shaped like `x`.
)doc");

REGISTER_OP("SplitSigns")
    .Input("values: int32")
    .Output("negative: int32")
    .Output("others: int32")
    .SetShapeFn([](tf::shape_inference::InferenceContext* context) {
      tf::shape_inference::ShapeHandle unused;
      context->set_output(0, context->Vector(context->UnknownDim()));
      context->set_output(1, context->Vector(context->UnknownDim()));
      return context->WithRank(context->input(0), 1, &unused);
    });

REGISTER_OP("Demo>RepeatText")
    .Input("text: string")
    .Output("repeated: string")
    .Attr("times: int >= 1")
    .SetShapeFn(tf::shape_inference::UnchangedShape);

template <typename T>
class AddScaled : public tf::OpKernel {
 public:
  explicit AddScaled(tf::OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("scale", &scale_));
  }

  void Compute(tf::OpKernelContext* context) override {
    const tf::Tensor &x = context->input(0), &y = context->input(1);
    OP_REQUIRES(context, x.shape() == y.shape(), absl::InvalidArgumentError("x and y must have the same shape"));
    tf::Tensor* sum;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &sum));
    for (int64_t i = 0; i < x.NumElements(); ++i) sum->flat<T>()(i) = x.flat<T>()(i) + scale_ * y.flat<T>()(i);
  }

 private:
  float scale_;
};

class SplitSigns : public tf::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(tf::OpKernelContext* context) override {
    const tf::Tensor& values = context->input(0);
    OP_REQUIRES(context, values.dims() == 1, absl::InvalidArgumentError("values must be a vector"));
    std::vector<int32_t> parts[2];
    for (int64_t i = 0; i < values.NumElements(); ++i) {
      parts[values.flat<int32_t>()(i) >= 0].push_back(values.flat<int32_t>()(i));
    }
    for (int index : {0, 1}) {
      tf::Tensor* output;
      OP_REQUIRES_OK(context, context->allocate_output(index, {static_cast<int64_t>(parts[index].size())}, &output));
      std::copy(parts[index].begin(), parts[index].end(), output->flat<int32_t>().data());
    }
  }
};

class RepeatText : public tf::OpKernel {
 public:
  explicit RepeatText(tf::OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("times", &times_));
  }

  void Compute(tf::OpKernelContext* context) override {
    const tf::Tensor& text = context->input(0);
    tf::Tensor* repeated;
    OP_REQUIRES_OK(context, context->allocate_output(0, text.shape(), &repeated));
    for (int64_t i = 0; i < text.NumElements(); ++i) {
      for (int n = 0; n < times_; ++n) repeated->flat<tf::tstring>()(i).append(text.flat<tf::tstring>()(i));
    }
  }

 private:
  int times_;
};

REGISTER_KERNEL_BUILDER(Name("AddScaled").Device(tf::DEVICE_CPU).TypeConstraint<float>("T"), AddScaled<float>);
REGISTER_KERNEL_BUILDER(Name("AddScaled").Device(tf::DEVICE_CPU).TypeConstraint<int32_t>("T"), AddScaled<int32_t>);
REGISTER_KERNEL_BUILDER(Name("SplitSigns").Device(tf::DEVICE_CPU), SplitSigns);
REGISTER_KERNEL_BUILDER(Name("Demo>RepeatText").Device(tf::DEVICE_CPU), RepeatText);
