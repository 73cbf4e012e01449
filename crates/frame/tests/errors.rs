//! Buffers that do not hold the frame that they are said to.

use ndarray::{Array2, Array3};
use stillwatch_frame::{Frame, Layout, PixelFormat::*, PlaneRef, Range, export};

#[test]
fn each_refusal_names_its_cause() {
    let (data, nv12) = (&[0; 64][..], Layout::new(Nv12, 5, 3));
    let (plane, frame) = (PlaneRef { data, stride: 5 }, Frame::strided(nv12, data, 5).unwrap());
    let (array, no_rows, depth) =
        (Array3::zeros((2, 2, 4)), Array3::zeros((0, 2, 3)), Array2::zeros((5, 3)));
    for (result, cause) in [
        (Frame::packed(Layout::new(Bgr, 0, 4), &[]), "a 0×4 frame is empty"),
        (Frame::from_array(Bgr, no_rows.view()), "a 2×0 frame is empty"),
        (Frame::packed(Layout::new(Bgr, usize::MAX, 2), data), "past the limit"),
        (Frame::strided(Layout::new(Gray8, 16_384, 16_384), data, 16_384), "past the limit"),
        (Frame::from_planes(nv12, &[plane]), "NV12 has 2 planes, but 1 were given"),
        (
            Frame::from_planes(nv12, &[plane; 2]),
            "plane 1 has a stride of 5 bytes, but its rows take 6",
        ),
        (Frame::strided(nv12, data, usize::MAX), "overflows the address space"),
        (Frame::strided(nv12, &data[..37], 8), "plane 1 needs 14 bytes, but the buffer holds 13"),
        (Frame::from_planes(nv12, &[PlaneRef { data, stride: 30 }; 2]), "plane 0 needs 65 bytes"),
        (
            Frame::packed(nv12, data),
            "a packed 5×3 NV12 frame takes 27 bytes, but the buffer holds 64",
        ),
        (Frame::from_array(Bgr, array.view()), "4 channels cannot hold BGR"),
        (Frame::from_array(Yuyv, array.view()), "4 channels cannot hold YUYV"),
        (frame.with_bit_depth(7), "8 to 16, not 7"),
        (frame.with_bit_depth(17), "8 to 16, not 17"),
        (frame.with_depth(depth.view()), "the depth plane is 3×5, but the frame is 5×3 NV12"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(Frame::strided(nv12, &data[..38], 8).is_ok(), "the last row needs no padding");
}

#[test]
fn an_export_that_does_not_fit_writes_nothing() {
    let mut out = [7; 26];
    assert!(export(Layout::new(Nv12, 5, 3), Range::Full, &mut out, 5, |_, _| [0; 3]).is_err());
    assert_eq!(out, [7; 26]);
}
