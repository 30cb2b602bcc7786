package conformance;

@OnIceberg
class IcebergCaptureTest extends FormatCapture {
  IcebergCaptureTest() {
    super("iceberg TBLPROPERTIES ('read.split.target-size' = '16777216')");
  }
}
