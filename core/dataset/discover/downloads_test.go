package discover

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset/internal/every"
)

// gist is a draft's patterns, its number of images, its classes, and what it ignores.
func gist(d *Draft) string {
	images, masks := d.Patterns()
	return fmt.Sprintf("%s | %s | %d %s", images, masks, len(d.Data.All()), describe(d))
}

func listOf(numbers ...int) content {
	return text(strings.Join(every.Map(numbers, func(n int) string { return fmt.Sprint("2007_", n) }), "\n"))
}

// downloads are laid out as public data sets and tools' exports are. Each has the gist of every reading.
var downloads = map[string]struct {
	plan
	want string
}{
	"Cityscapes": {
		plan{
			"leftImg8bit/$/ulm/ulm_#_19_leftImg8bit.png": photo, "gtFine/$/ulm/ulm_#_19_gtFine_color.png": coloured,
			"gtFine/$/ulm/ulm_#_19_gtFine_labelIds.png": valued(7, 24, 26), "gtFine/$/ulm/ulm_#_19_gtFine_instanceIds.png": objects,
		},
		"leftImg8bit/*/ulm/*_leftImg8bit.png | gtFine/*/ulm/*_gtFine_labelIds.png | 9 [class_7=7 class_24=24 class_26=26] []",
	},
	"Pascal VOC": {
		plan{
			"JPEGImages/2007_#.jpg": photo, "JPEGImages/2008_#.jpg": photo, "SegmentationClass/2007_#.png": valued(0, 15, 2), "SegmentationObject/2007_#.png": objects,
			"Annotations/2007_#.xml": text("<annotation><bndbox>"), "ImageSets/Main/train.txt": text("2008_10"),
			"ImageSets/Segmentation/train.txt": listOf(10, 11, 12, 13, 14), "ImageSets/Segmentation/val.txt": listOf(15, 16, 17, 18),
		},
		"JPEGImages/*.jpg | SegmentationClass/*.png | 9 [background=0 class_2=2 class_15=15] []",
	},
	"DRIVE": {
		plan{"$/images/#_$.tif": photo, "$/1st_manual/#_manual1.gif": binary, "$/mask/#_$_mask.gif": fieldOfView},
		"*/images/*_{any}.tif | */1st_manual/*_manual1.gif | 9 [background=0 foreground=255] []",
	},
	"CHASE": {
		plan{"Image_#L.jpg": photo, "Image_#L_1stHO.png": binary, "Image_#L_2ndHO.png": upper},
		"*.jpg | *_1stHO.png | 9 [background=0 foreground=255] [] OR " +
			"*.jpg | *_2ndHO.png | 9 [background=0 foreground=255] []",
	},
	"MVTec": {
		plan{"train/good/#.png": photo, "test/good/#.png": photo, "test/@/#.png": photo, "ground_truth/@/#_mask.png": binary},
		"{any}/{class}/*.png | ground_truth/{class}/*_mask.png | 27 [background=_background_ crack=crack hole=hole stain=stain] []",
	},
	"magnetic tiles": {
		plan{
			"MT_@/Imgs/exp1_num_#.jpg": channel, "MT_@/Imgs/exp1_num_#.png": soft, "MT_Free/Imgs/exp2_num_9#.jpg": channel, "MT_Free/Imgs/exp2_num_9#.png": blank,
		},
		"{class}/Imgs/*.jpg | {class}/Imgs/*.png | 18 [background=_background_+MT_Free MT_crack=MT_crack MT_hole=MT_hole MT_stain=MT_stain] []",
	},
	"Kolektor": {
		plan{"kos#/Part0.jpg": channel, "kos#/Part0_label.bmp": binary, "kos#/Part1.jpg": channel, "kos#/Part1_label.bmp": blank},
		"*/*.jpg | */*_label.bmp | 18 [background=0 foreground=255] []",
	},
	"ultrasound": {
		plan{"benign/benign (#).png": channel, "benign/benign (#)_mask.png": upper, "benign/benign (#)_mask_1.png": func(s scene, n string) string { return strings.Repeat(lower(s, n), oneIf(s%4 == 0)) }},
		"benign/*.png | benign/*_mask{any}.png | 9 [background=0 foreground=255] []",
	},
	"brain slices": {
		plan{
			"TCGA_CS_#/TCGA_CS_#_1.tif": photo, "TCGA_CS_#/TCGA_CS_#_1_mask.tif": blank, "TCGA_CS_#/TCGA_CS_#_2.tif": photo, "TCGA_CS_#/TCGA_CS_#_2_mask.tif": binary,
		},
		"*/*.tif | */*_mask.tif | 18 [background=0 foreground=255] []",
	},
	"two dates": {
		plan{"$/A/$_#.png": photo, "$/B/$_#.png": photo, "$/label/$_#.png": binary},
		"*/A/*.png + */B/*.png | */label/*.png | 9 [background=0 foreground=255] [] OR " +
			"*/{any}/*.png | */label/*.png | 18 [background=0 foreground=255] []",
	},
	"seasons": {
		plan{"spring/#.png": photo, "summer/#.png": photo, "labels/#.png": indexed},
		"{any}/*.png | labels/*.png | 18 [background=0 class_1=1 class_2=2] []",
	},
	"clouds": {
		plan{
			"train_red/red_patch_#.TIF": channel, "train_green/green_patch_#.TIF": channel, "train_blue/blue_patch_#.TIF": channel,
			"train_nir/nir_patch_#.TIF": channel, "train_gt/gt_patch_#.TIF": binary,
		},
		"train_red/red_*.tif + train_green/green_*.tif + train_blue/blue_*.tif + train_nir/nir_*.tif | train_gt/gt_*.tif | 9 [background=0 foreground=255] []",
	},
	"nnU-Net": {
		plan{
			"imagesTr/case_#_0000.png": channel, "imagesTr/case_#_0001.png": channel, "labelsTr/case_#.png": indexed, "imagesTs/case_9#_0000.png": channel,
			"imagesTs/case_9#_0001.png": channel, "dataset.json": text(`{"labels": {"background": 0, "rust": 1, "paint": 2}}`),
		},
		"imagesTr/*_0000.png + imagesTr/*_0001.png | labelsTr/*.png | 9 [background=0 rust=1 paint=2] []",
	},
	"colour and depth": {
		plan{"rgb/#.png": photo, "depth/#.png": channel, "label/#.png": indexed},
		"rgb/*.png + depth/*.png | label/*.png | 9 [background=0 class_1=1 class_2=2] []",
	},
	"Carvana": {
		plan{"train/%_01.jpg": photo, "train_masks/%_01_mask.gif": binary, "test/a%_01.jpg": photo, "test/b%_01.jpg": photo},
		"train/*.jpg | train_masks/*_mask.gif | 9 [background=0 foreground=255] []",
	},
	"cell tracking": {
		plan{"01/t0#.tif": channel, "01_GT/SEG/man_seg0#.tif": sometimes(objects), "01_GT/TRA/man_track0#.tif": objects},
		"01/t*.tif | 01_GT/SEG/man_seg*.tif | 6 [background=0 object=1..] []",
	},
	"Cellpose": {
		plan{"#_img.png": photo, "#_masks.png": objects, "#_img_flows.tif": photo},
		"*_img.png | *_masks.png | 9 [background=0 object=1..] []",
	},
	"nuclei": {
		plan{"%/images/%.png": photo, "%/masks/1a%.png": upper, "%/masks/2b%.png": sometimes(lower)},
		"*/images/{any}.png | */masks/{any}.png | 9 [background=0 foreground=255] []",
	},
	"skin": {
		plan{"Training_Input/ISIC_#.jpg": photo, "Training_GroundTruth/ISIC_#_segmentation.png": binary},
		"Training_Input/*.jpg | Training_GroundTruth/*_segmentation.png | 9 [background=0 foreground=255] []",
	},
	"DeepGlobe": {
		plan{
			"train/#_sat.jpg": photo, "train/#_mask.png": coloured, "valid/9#_sat.jpg": photo,
			"class_dict.csv": text("name,r,g,b\nurban,200,0,0\nwater,0,0,200\nbarren,0,0,0"),
		},
		"train/*_sat.jpg | train/*_mask.png | 9 [urban=#c80000 water=#0000c8 barren=#000000] []",
	},
	"Potsdam": {
		plan{"2_Ortho_RGB/top_potsdam_2_#_RGB.tif": photo, "5_Labels_all/top_potsdam_2_#_label.tif": coloured},
		"2_Ortho_RGB/*_RGB.tif | 5_Labels_all/*_label.tif | 9 [background=#000000 class_0000c8=#0000c8 class_c80000=#c80000] []",
	},
	"two lungs": {
		plan{"CXR_png/MCUCXR_#_0.png": channel, "ManualMask/leftMask/MCUCXR_#_0.png": upper, "ManualMask/rightMask/MCUCXR_#_0.png": lower},
		"CXR_png/*.png | ManualMask/leftMask/*.png, ManualMask/rightMask/*.png | 9 [background=_background_ left=left right=right] []",
	},
	"lesions": {
		plan{"Images/IDRiD_#.jpg": photo, "Groundtruths/1. Aneurysms/IDRiD_#_MA.tif": upper, "Groundtruths/2. Exudates/IDRiD_#_EX.tif": sometimes(lower)},
		"Images/*.jpg | Groundtruths/1. Aneurysms/*_MA.tif, Groundtruths/2. Exudates/*_EX.tif | 9 [background=_background_ Aneurysms=Aneurysms Exudates=Exudates] []",
	},
	"class suffixes": {
		plan{"#.png": photo, "#_rust.png": upper, "#_paint.png": sometimes(lower)},
		"*.png | *_paint.png, *_rust.png | 9 [background=_background_ paint=paint rust=rust] []",
	},
	"class folders": {
		plan{"images/a#.png": photo, "masks/rust/a#.png": upper, "masks/paint/a#.png": lower},
		"images/*.png | masks/paint/*.png, masks/rust/*.png | 9 [background=_background_ paint=paint rust=rust] []",
	},
	"Kvasir": {
		plan{"images/cju%.jpg": photo, "masks/cju%.jpg": binary, "bboxes.json": text("{}")},
		"images/*.jpg | masks/*.jpg | 9 [background=0 foreground=255] []",
	},
	"KITTI": {
		plan{"image_2/um_#.png": photo, "gt_image_2/um_road_#.png": coloured},
		"image_2/um_*.png | gt_image_2/um_road_*.png | 9 [background=#000000 class_0000c8=#0000c8 class_c80000=#c80000] []",
	},
	"pets": {
		plan{"images/@_#.jpg": photo, "annotations/trimaps/@_#.png": valued(2, 1, 3), "annotations/xmls/@_#.xml": text("<bndbox>")},
		"images/*.jpg | annotations/trimaps/*.png | 9 [class_1=1 class_2=2 class_3=3] []",
	},
	"Supervisely": {
		plan{
			"ds0/img/a#.jpg": photo, "ds0/masks_machine/a#.png": indexed, "ds0/masks_human/a#.png": photo, "ds0/ann/a#.jpg.json": text(`{"classTitle": 1}`),
		},
		"ds0/img/*.jpg | ds0/masks_machine/*.png | 9 [background=0 class_1=1 class_2=2] []",
	},
	"Roboflow masks": {
		plan{
			"$/f_#_jpg.rf.%.jpg": photo, "$/f_#_jpg.rf.%_mask.png": indexed, "$/_classes.csv": text("Pixel Value, Class\n0, background\n1, rust\n2, paint"),
		},
		"*/*.jpg | */*_mask.png | 9 [background=0 rust=1 paint=2] []",
	},
	"LabelMe folders": {
		plan{
			"a#_json/img.png": photo, "a#_json/label_viz.png": photo,
			"a#_json/label.png": func(s scene, name string) string { return []content{indexed, valued(0, 2, 1)}[s%2](s, name) },
			"a#_json/label_names.txt": func(s scene, _ string) string {
				return []string{"_background_\nrust\npaint", "_background_\npaint\nrust"}[s%2]
			},
		},
		"*/img.png | */label.png | 9 [background=_background_ paint=paint rust=rust] []",
	},
	"LabelMe": {
		plan{"a#.jpg": photo, "a#.json": labelMe},
		"*.jpg | *.json | 9 [background=_background_ kind0=kind0 kind1=kind1] []",
	},
	"YOLO": {
		plan{"images/$/a#.jpg": photo, "labels/$/a#.txt": yolo, "data.yaml": text("names:\n  0: rust\n  1: paint")},
		"images/*/*.jpg | labels/*/*.txt | 9 [background=_background_ rust=0 paint=1] []",
	},
	"YOLO, some empty": {
		plan{"images/a#.jpg": photo, "labels/a#.txt": sometimes(yolo), "classes.txt": text("rust\npaint")},
		"images/*.jpg | labels/*.txt | 6 [background=_background_ rust=0 paint=1] []",
	},
	"QuPath": {
		plan{"slides/a#.ome.tif": photo, "export/a#.geojson": quPath},
		"slides/*.ome.tif | export/*.geojson | 9 [background=_background_ kind0=kind0 kind1=kind1] []",
	},
	"old predictions": {
		plan{"images/#.png": photo, "masks/#.png": binary, "predictions/#.png": upper, "overlays/#.png": photo},
		"images/*.png | masks/*.png | 9 [background=0 foreground=255] []",
	},
	"two annotators": {
		plan{"images/#.png": photo, "masks_anna/#.png": binary, "masks_ben/#.png": upper},
		"images/*.png | masks_anna/*.png | 9 [background=0 foreground=255] [] OR " +
			"images/*.png | masks_ben/*.png | 9 [background=0 foreground=255] []",
	},
	"two batches": {
		plan{"may/images/a#.png": photo, "may/masks/a#.png": binary, "june/photos/b#.png": photo, "june/labels/b#.png": binary},
		"june/photos/*.png | june/labels/*.png | 9 [background=0 foreground=255] [] OR " +
			"may/images/*.png | may/masks/*.png | 9 [background=0 foreground=255] []",
	},
	"two suffixes": {
		plan{"a#.png": photo, "a#_mask.png": binary, "b#.png": photo, "b#_gt.png": binary},
		"*.png | *_{any}.png | 18 [background=0 foreground=255] []",
	},
	"ilastik": {
		plan{"raw/s#.tif": channel, "raw/s#_Labels.tif": indexed},
		"raw/*.tif | raw/*_Labels.tif | 9 [background=0 class_1=1 class_2=2] []",
	},
	"numbers that differ": {
		plan{"images/img_#.png": photo, "masks/mask_9#.png": binary},
		"cannot pair images with labels",
	},
	"a photograph as a mask": {
		plan{"images/#.png": photo, "masks/#.png": binary, "images/logo.png": photo, "masks/logo.png": photo},
		"images/*.png | masks/*.png | 9 [background=0 foreground=255] []",
	},
	"COCO": {
		plan{
			"$2017/0#.jpg":                                photo,
			"annotations/instances_train2017.json":        coco("0", 0, 2),
			"annotations/instances_val2017.json":          coco("0", 3),
			"annotations/person_keypoints_train2017.json": coco("0", 0, 2),
			"annotations/person_keypoints_val2017.json":   coco("0", 3),
			"annotations/captions_train2017.json":         text(`{"images": [{"id": 1, "file_name": "010.jpg"}], "annotations": [{"image_id": 1, "caption": "a cat"}]}`),
		},
		"*/*.jpg | annotations/instances_*2017.json | 7 [background=_background_ cat=cat] []",
	},
	"Roboflow COCO": {
		plan{
			"$/a#.jpg":                     photo,
			"train/_annotations.coco.json": coco("a", 0, 2),
			"val/_annotations.coco.json":   coco("a", 3),
			"test/_annotations.coco.json":  coco("a", 1),
		},
		"*/*.jpg | */_annotations.coco.json | 9 [background=_background_ cat=cat] []",
	},
	"CVAT": {
		plan{
			"images/day 1/a#.jpg": photo,
			"annotations.xml":     text(`<annotations><image name="day 1/a10.jpg"><polygon label="x" points="1,1;9,1;9,9"/></image></annotations>`),
		},
		"images/day 1/*.jpg | annotations.xml | 1 [background=_background_ x=x] []",
	},
	"a folder of objects for each image": {
		plan{"images/a#.png": photo, "masks/a#/1.png": upper, "masks/a#/2.png": sometimes(lower)},
		"images/*.png | masks/*/{any}.png | 9 [background=0 foreground=255] []",
	},
	"a folder of classes for each image": {
		plan{"a#/image.png": photo, "a#/liver.png": upper, "a#/tumour.png": lower},
		"*/image.png | */liver.png, */tumour.png | 9 [background=_background_ liver=liver tumour=tumour] []",
	},
	"a folder of bands for each image": {
		plan{"s#/B02.tif": channel, "s#/B03.tif": channel, "s#/B8A.tif": channel, "s#/label.tif": indexed},
		"*/B02.tif + */B03.tif + */B8A.tif | */label.tif | 9 [background=0 class_1=1 class_2=2] []",
	},
	"objects of two classes": {
		plan{"images/a#.png": photo, "masks/a#_cell_1.png": upper, "masks/a#_cell_2.png": sometimes(upper), "masks/a#_dirt_1.png": lower},
		"images/*.png | masks/*_cell_{any}.png, masks/*_dirt_1.png | 9 [background=_background_ cell=cell dirt=dirt] []",
	},
	"soft JPEG masks for each class": {
		plan{"images/a#.jpg": photo, "rust/a#.jpg": soft, "paint/a#.jpg": lower},
		"images/*.jpg | paint/*.jpg, rust/*.jpg | 9 [background=_background_ paint=paint rust=rust] []",
	},
	"YOLO with its list among the labels": {
		plan{"a#.jpg": photo, "a#.txt": yolo, "classes.txt": text("rust\npaint"), "b.jpg": photo, "b.txt": text("\n")},
		"*.jpg | *.txt | 10 [background=_background_ rust=0 paint=1] []",
	},
	"labels named after the whole file": {
		plan{"a#.tif": photo, "a#.tif.geojson": quPath},
		"*.tif | *.tif.geojson | 9 [background=_background_ kind0=kind0 kind1=kind1] []",
	},
	"one image": {
		plan{"scene.tif": photo, "truth.tif": indexed},
		"scene.tif | truth.tif | 1 [background=0 class_1=1 class_2=2] []",
	},
	"few labelled": {
		plan{"images/a#.png": photo, "images/b#.png": photo, "images/c#.png": photo, "masks/a11.png": binary},
		"images/*.png | masks/*.png | 1 [background=0 foreground=255] []",
	},
	"masks in two formats": {
		plan{"images/a#.png": photo, "images/b#.jpg": photo, "masks/a#.png": binary, "masks/b#.tif": binary},
		"images/*.{jpg,png} | masks/*.{png,tif} | 18 [background=0 foreground=255] []",
	},
	"uneven depth": {
		plan{"images/a#.png": photo, "images/x/y/b#.png": photo, "masks/a#.png": binary, "masks/x/y/b#.png": binary},
		"images/**/*.png | masks/**/*.png | 18 [background=0 foreground=255] []",
	},
	"flat masks for sorted images": {
		plan{"images/@/a#.png": photo, "masks/a#.png": binary},
		"images/{class}/*.png | masks/*.png | 9 [background=_background_ crack=crack hole=hole stain=stain] []",
	},
	"ADE": {
		plan{
			"images/training/ADE_train_#.jpg": photo, "images/validation/ADE_val_#.jpg": photo,
			"annotations/training/ADE_train_#.png": indexed,
			"annotations/validation/ADE_val_#.png": indexed,
		},
		"images/*/*.jpg | annotations/*/*.png | 18 [background=0 class_1=1 class_2=2] []",
	},
	"other scripts": {
		plan{"原图/图#.png": photo, "标签/图#.png": binary},
		"原图/*.png | 标签/*.png | 9 [background=0 foreground=255] []",
	},
	"a dim channel": {
		plan{"images/#_dapi.png": inGrey(func(s scene, x, y int) int { return s.brightness(x, y) % 9 }), "images/#_gfp.png": channel, "masks/#.png": binary},
		"images/*_dapi.png + images/*_gfp.png | masks/*.png | 9 [background=0 foreground=255] []",
	},
	"padded numbers": {
		plan{"images/#.png": photo, "masks/000#.png": binary},
		"images/*.png | masks/*.png | 9 [background=0 foreground=255] []",
	},
	"padded numbers in folders and names": {
		plan{"images/day1/img_#.png": photo, "masks/day01/mask_0#.png": binary},
		"images/day1/img_*.png | masks/day01/mask_*.png | 9 [background=0 foreground=255] []",
	},
	"numbered channels and objects": {
		plan{"images/a#_ch1.tif": channel, "images/a#_ch2.tif": channel, "masks/a#_object1.png": upper, "masks/a#_object2.png": lower},
		"images/*_ch1.tif + images/*_ch2.tif | masks/*_object{any}.png | 9 [background=0 foreground=255] []",
	},
	"numbered channels and classes": {
		plan{"images/a#_w1.tif": channel, "images/a#_w2.tif": channel, "masks/a#_class1.png": upper, "masks/a#_class2.png": lower},
		"images/*_w1.tif + images/*_w2.tif | masks/*_class1.png, masks/*_class2.png | 9 [background=_background_ 1=1 2=2] []",
	},
	"numbered slices and masks": {
		plan{"a#_slice1.tif": channel, "a#_slice2.tif": channel, "a#_mask1.png": upper, "a#_mask2.png": lower},
		"*_slice*.tif | *_mask*.png | 18 [background=0 foreground=255] []",
	},
	"masks named after the first channel": {
		plan{"C1-cell#.tif": channel, "C2-cell#.tif": channel, "masks/C1-cell#.tif": binary},
		"C1-*.tif + C2-*.tif | masks/C1-*.tif | 9 [background=0 foreground=255] []",
	},
	"a mask for each channel": {
		plan{"images/a#_ch1.tif": channel, "images/a#_ch2.tif": channel, "masks/a#_ch1.png": upper, "masks/a#_ch2.png": lower},
		"images/*.tif | masks/*.png | 18 [background=0 foreground=255] []",
	},
	"folders of channels, and numbered objects": {
		plan{"ch1/s#.tif": channel, "ch2/s#.tif": channel, "masks/s#_1.png": upper, "masks/s#_2.png": sometimes(lower)},
		"ch1/*.tif + ch2/*.tif | masks/*_{any}.png | 9 [background=0 foreground=255] []",
	},
	"maps made from the labels": {
		plan{"images/a#.tif": channel, "images/a#_Probabilities.tif": channel, "weights/a#.tif": channel, "masks/a#.png": binary},
		"images/*.tif | masks/*.png | 9 [background=0 foreground=255] []",
	},
	"filtered copies": {
		plan{"images/a#.tif": channel, "images/a#_blur.tif": channel, "masks/a#.png": binary},
		"images/*.tif + images/*_blur.tif | masks/*.png | 9 [background=0 foreground=255] [] OR " +
			"images/*.tif | masks/*.png | 9 [background=0 foreground=255] []",
	},
	"sound images beside the others": {
		plan{"images/bad/a#.png": photo, "images/good/b#.png": photo, "masks/a#.png": valued(255, 0, 255)},
		"images/{any}/*.png | masks/*.png | 18 [background=255 foreground=0] []",
	},
	"soft edges around two classes": {
		plan{"images/a#.png": photo, "masks/a#.png": inGrey(func(s scene, x, y int) int {
			return max(128*oneIf(s.label(x, y) == 2), int(255*min(max(0.5+s.depth(1, x, y)/4, 0), 1)))
		})},
		"images/*.png | masks/*.png | 9 [background=0 class_128=128 class_255=255] []",
	},
	"COCO with the same names in each split": {
		plan{"train/a#.jpg": photo, "val/a#.jpg": photo, "annotations/train.json": coco("a", 0, 1, 2, 3), "annotations/val.json": coco("a", 0, 1, 2, 3)},
		"*/*.jpg | annotations/*.json | 18 [background=_background_ cat=cat] []",
	},
	"objects numbered through the whole set": {
		plan{"images/a#.png": photo, "masks/a#.png": func(s scene, name string) string { return valued(0, 10+2*int(s), 11+2*int(s))(s, name) }},
		"images/*.png | masks/*.png | 9 [background=0 object=1..] []",
	},
	"old masks": {
		plan{"images/a#.png": photo, "masks/a#.png": upper, "masks_old/a#.png": lower, "masks/a# - Copy.png": sometimes(lower)},
		"images/*.png | masks/*.png | 9 [background=0 foreground=255] []",
	},
	"two versions of masks": {
		plan{"images/a#.png": photo, "masks/a#.png": upper, "masks_v2/a#.png": lower},
		"images/*.png | masks/*.png | 9 [background=0 foreground=255] [] OR " +
			"images/*.png | masks_v2/*.png | 9 [background=0 foreground=255] []",
	},
	"kinds of change": {
		plan{"pre/#.png": photo, "post/#.png": photo, "label/#.png": indexed},
		"post/*.png + pre/*.png | label/*.png | 9 [background=0 class_1=1 class_2=2] [] OR " +
			"{any}/*.png | label/*.png | 18 [background=0 class_1=1 class_2=2] []",
	},
	"frames of a video in CVAT": {
		plan{
			"images/frame_#.PNG": photo,
			"annotations.xml":    text(`<annotations><image name="frame_10"><polygon label="x" points="1,1;9,1;9,9"/></image></annotations>`),
		},
		"images/*.png | annotations.xml | 1 [background=_background_ x=x] []",
	},
	"YOLO with a YAML file of any name": {
		plan{"images/a#.jpg": photo, "labels/a#.txt": yolo, "steel-seg.yaml": text("path: .\nnames: [rust, paint]"), "args.yaml": text("a: 0\nb: 1")},
		"images/*.jpg | labels/*.txt | 9 [background=_background_ rust=0 paint=1] []",
	},
	"a list of each image's scene": {
		plan{"images/a#.jpg": photo, "masks/a#.png": indexed, "sceneCategories.txt": text("a10 street\na11 beach\na12 street")},
		"images/*.jpg | masks/*.png | 9 [background=0 class_1=1 class_2=2] []",
	},
}

// coco lists the scenes whose numbers have a remainder, as the splits of a plan do.
func coco(name string, remainders ...int) content {
	var images, annotations []string
	for n := range 9 {
		if slices.Contains(remainders, n%4) {
			images = append(images, fmt.Sprintf(`{"id": %d, "file_name": "%s%d.jpg", "width": 40, "height": 40}`, n, name, 10+n))
			annotations = append(annotations, fmt.Sprintf(`{"image_id": %d, "category_id": 1, "segmentation": [[1,1, 20,1, 20,20]]}`, n))
		}
	}
	return text(fmt.Sprintf(`{"images": [%s], "annotations": [%s], "categories": [{"id": 1, "name": "cat"}]}`, strings.Join(images, ","), strings.Join(annotations, ",")))
}

func TestDownloadsAreUnderstood(t *testing.T) {
	for name, c := range downloads {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := c.files(9).write(t)
			drafts, err := Discover(folder, 0)
			got := strings.Join(every.Map(drafts, gist), " OR ")
			if err != nil {
				got, _, _ = strings.Cut(err.Error(), " in "+folder)
			}
			if got != c.want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestFilesAreLeftOutWithTheReason(t *testing.T) {
	broken := plan{"images/a#.jpg": photo, "labels/a#.txt": yolo, "data.yaml": text("nc: 2\nnames: ['rust', 'paint")}
	wantNote(t, broken.files(4).open(t), "data.yaml is not well formed: line 2")
	coarse := plan{"s#/B02.tif": channel, "s#/B03.tif": channel, "s#/B11.tif": text(photograph(0)), "s#/label.tif": indexed}
	wantNote(t, coarse.files(4).open(t), "resampled to the size of the mask")
}

func TestFilesNumberedOneApartAreRefused(t *testing.T) {
	f := files{}
	for n := range 6 {
		f[fmt.Sprintf("images/img_%d.png", n)], f[fmt.Sprintf("masks/mask_%d.png", n+1)] = photo(scene(n), ""), binary(scene(n), "")
	}
	_, err := Discover(f.write(t), 0)
	wantError(t, err, "numbered one apart")
}

func BenchmarkDiscover20000Files(b *testing.B) {
	folder := plan{"images/$/tile_#.jpg": photo, "masks/$/tile_#_mask.png": indexed}.files(10000).write(b)
	for b.Loop() {
		if _, err := Discover(folder, 0); err != nil {
			b.Fatal(err)
		}
	}
}
